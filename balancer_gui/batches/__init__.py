"""Holds the rows and columns that preparers and formulas are given, and orders labels by their meaning."""
