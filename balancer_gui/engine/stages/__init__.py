"""Defines a stage: the table between two steps, with the origin of each of its rows."""
