"""Layouts, which declare what is particular to the tables of one publisher."""
