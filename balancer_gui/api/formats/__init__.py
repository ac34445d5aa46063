"""The contract of a file format, and what a file can say about its columns."""
