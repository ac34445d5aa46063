"""Guesses which column is the target, which are features, and which are carried (not used by methods)."""
