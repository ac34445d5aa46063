"""Carries out the menu commands that open, save and export files."""
