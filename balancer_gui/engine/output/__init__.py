"""Writes a result's rows and its recipe to files, and applies a saved recipe from one file to another."""
