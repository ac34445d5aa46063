"""Reads a sheet of an Excel or OpenDocument file with the calamine library. Start at `workbook_reader`."""
