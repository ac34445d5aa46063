"""Applying a saved recipe to other rows with what its steps learned. Nothing is fitted or resampled."""
