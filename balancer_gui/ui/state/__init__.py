"""These modules hold the window's state: the open table, the undo history, plugins and preferences."""
