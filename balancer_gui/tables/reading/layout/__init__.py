"""Finds the table in a grid of cells, among titles, units, totals and footnotes. Start at `table_finder`."""
