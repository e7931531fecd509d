"""Checks that what an import assumed fits the file's values, and fits what is stored."""
