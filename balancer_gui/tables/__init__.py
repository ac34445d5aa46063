"""Reads a file into a `Sheet` of raw cells, makes a typed `Table` of it, and writes tables to files."""
