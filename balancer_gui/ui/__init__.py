"""This package is the desktop window, which edits a recipe and shows its result. Only it uses Qt."""
