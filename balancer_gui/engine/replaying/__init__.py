"""This package applies a saved recipe to other rows. Nothing is fitted or resampled."""
