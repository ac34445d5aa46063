"""Guessing which columns are features, which are only carried along, and which is the target."""
