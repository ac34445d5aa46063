"""Defines the panels around the tabs, which show the columns, steps, options, classes and notes."""
