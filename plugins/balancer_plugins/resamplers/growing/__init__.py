"""Methods that add rows to the small classes."""
