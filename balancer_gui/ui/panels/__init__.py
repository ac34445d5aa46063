"""These panels surround the tabs, and show the columns, steps, options, classes and notes of the Document."""
