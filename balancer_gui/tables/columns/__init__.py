"""Gives each column of a sheet its kind, such as number or category, and parses its values."""
