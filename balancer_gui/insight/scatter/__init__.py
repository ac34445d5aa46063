"""What the scatter plots show, as arrays. The window only paints it."""
