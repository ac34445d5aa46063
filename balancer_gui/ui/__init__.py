"""Builds the desktop window, which edits a recipe and shows its result. No other package uses Qt."""
