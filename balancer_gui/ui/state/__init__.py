"""Holds the window's state: the open table, undo history, autosaved recipes, plugins and preferences."""
