"""From a table to a file, or to text for the clipboard."""

from .file_writer import clipboard_text, format_for, write_files
from .output import Dialect, Output

__all__ = ["Dialect", "Output", "clipboard_text", "format_for", "write_files"]
