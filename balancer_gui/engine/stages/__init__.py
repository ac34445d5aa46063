"""The table between two steps: its columns, its rows, and where each row came from."""
