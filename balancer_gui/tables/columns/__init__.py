"""Giving each column of a sheet its kind, its values and its role."""
