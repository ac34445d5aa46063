"""Finding the table in a grid of cells, among its titles, units, totals and footnotes."""
