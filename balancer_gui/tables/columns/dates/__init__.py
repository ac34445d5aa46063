"""Parses dates that are stored as text or as numbers, for reading, for steps and for exports."""
