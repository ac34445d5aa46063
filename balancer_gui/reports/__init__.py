"""Writes the report on a recipe and its evaluation, as one self-contained web page."""
