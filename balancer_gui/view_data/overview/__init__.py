"""Computes the Overview tab's summary of every column, including how well it predicts the class."""
