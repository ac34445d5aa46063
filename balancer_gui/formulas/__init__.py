"""Parses spreadsheet formulas and calculates them on whole columns. They never run as code."""
