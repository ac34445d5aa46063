"""Stacks the rows of several files or sheets into one `Sheet`."""
