"""From a file, or pasted text, to a Sheet."""

from .file_reader import read_file, read_pasted

__all__ = ["read_file", "read_pasted"]
