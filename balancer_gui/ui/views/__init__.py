"""Defines the tabs that show a result. Most compute their content on a thread, and only while visible."""
