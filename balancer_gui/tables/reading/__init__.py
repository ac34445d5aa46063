"""Reads a file or pasted text into a `Sheet`, which holds the table's cells as they were saved."""

from .file_reader import read_file, read_pasted

__all__ = ["read_file", "read_pasted"]
