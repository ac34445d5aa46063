"""Parting rows for training from rows for testing. It goes by classes, groups and time, never by features."""
