"""Writes a table to a CSV, Excel, Parquet or ARFF file, to a plugin's format, or as clipboard text."""

from .file_writer import clipboard_text, format_for, write_files
from .output import Dialect, Output

__all__ = ["Dialect", "Output", "clipboard_text", "format_for", "write_files"]
