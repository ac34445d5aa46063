"""Trains a model to keep, stores it in a file, and scores new rows with it."""
