"""Builds the "Did it help?" tab, which shows whether a recipe improves a model."""
