"""Provides the Python API, which runs and applies recipes on pandas DataFrames."""
