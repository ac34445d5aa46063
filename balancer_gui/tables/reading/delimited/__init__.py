"""Splits CSV, TSV and other delimited text into a grid of cells. Start at `delimited_reader`."""
