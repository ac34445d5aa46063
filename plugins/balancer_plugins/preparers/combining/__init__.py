"""Holds the steps that add columns from another table, or from the table's own earlier rows."""
