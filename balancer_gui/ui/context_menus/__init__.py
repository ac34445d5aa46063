"""Select, then act: what a column, a cell and a class offer. Each entry edits the recipe."""
