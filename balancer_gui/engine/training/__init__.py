"""Trains a model on a recipe's rows, and chooses its threshold."""
