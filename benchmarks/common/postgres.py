"""Scratch databases on a PostgreSQL server, and SQL that goes to them directly."""

import secrets
from contextlib import contextmanager

import psycopg


def query(url, statement, *parameters):
    """Run one statement on a new connection, and return its rows, if any."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else []


def hours_are_up_to_date(url):
    """Tell whether ingest has derived the hourly values of all the readings that it has stored."""
    return not query(url, "SELECT 1 FROM touched LIMIT 1")


def count_stored_reports(url):
    """Count the reports that ingest has stored. The nodes' counters are cheaper to read than the readings."""
    [(count,)] = query(url, "SELECT coalesce(sum(stored), 0) FROM node_states")
    return count


@contextmanager
def scratch_database(server_url):
    """Give the URL of a new database on the server of `server_url`, and drop the database afterwards."""
    name = f"hazecast_benchmark_{secrets.token_hex(4)}"
    server, _, _ = server_url.rpartition("/")
    query(server_url, f"CREATE DATABASE {name} TEMPLATE template0")
    try:
        yield f"{server}/{name}"
    finally:
        query(server_url, f"DROP DATABASE {name} WITH (FORCE)")
