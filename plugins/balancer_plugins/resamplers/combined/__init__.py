"""Methods that add rows and remove others."""
