"""This package defines what a file format plugin implements, and what a file can say about its columns."""
