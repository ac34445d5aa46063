"""This package guesses which columns are features, which are only carried, and which is the target."""
