"""Dates that are held as text."""
