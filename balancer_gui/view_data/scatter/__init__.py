"""The scatter plots: their axes, their points, and the story of one row."""
