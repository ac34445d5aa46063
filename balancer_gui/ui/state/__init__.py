"""What the window holds: the open table, its history, the plugins and the preferences."""
