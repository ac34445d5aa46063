"""Rows and columns as preparers and formulas see them."""
