"""Comparing new rows with the real rows of their class."""
