"""These modules let the analyst edit the recipe from the context menu of a column, a cell or a class."""
