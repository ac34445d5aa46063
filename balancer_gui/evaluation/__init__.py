"""Finds out whether a recipe helps a model, by cross-validation that scores only real rows."""
