"""This package computes the overview, which sums up every column and how well it predicts the class."""
