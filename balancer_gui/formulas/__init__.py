"""Spreadsheet formulas, parsed as data and run on whole columns."""
