"""Defines and validates a recipe, which is the whole set-up of a job, and reads and writes recipe files."""
