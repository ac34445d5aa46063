"""What the plots show, as arrays. The window only paints it."""
