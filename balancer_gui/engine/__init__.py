"""Finds plugins, runs a recipe on a table, and exports the result. Start reading at `job.py`."""
