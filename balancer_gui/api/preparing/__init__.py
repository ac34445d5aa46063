"""This package defines what a preparer implements. It is a step that edits columns or removes rows."""
