"""Splits rows into training and test sets by class, group and time."""
