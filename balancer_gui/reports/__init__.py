"""Builds the report on a recipe and its evaluation: one self-contained web page, with a methods section."""
