"""Recipes on pandas DataFrames, for the engineer who takes over from the analyst."""
