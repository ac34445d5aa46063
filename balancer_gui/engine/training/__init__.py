"""Trains classifiers on the rows that a recipe produces, and chooses their decision thresholds."""
