"""What the menus and buttons do: open, export and save."""
