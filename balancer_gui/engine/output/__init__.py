"""This package writes the rows of a result, and the recipe that made them, to files."""
