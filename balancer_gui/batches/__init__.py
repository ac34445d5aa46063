"""This package holds the rows and columns that preparers and formulas are given to work on."""
