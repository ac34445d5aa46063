"""These widgets edit a method's options. There is one editor for each type of option."""
