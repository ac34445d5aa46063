"""Computes the scatter plots: their axes, their points, and where a selected row came from."""
