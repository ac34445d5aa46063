"""Building the app that needs no Python, and its installer for Windows."""
