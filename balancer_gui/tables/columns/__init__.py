"""Giving each column of a sheet its kind and its values."""
