"""One editor for each type of option."""
