"""Defines the widgets that edit a method's options, with one editor for each type of option."""
