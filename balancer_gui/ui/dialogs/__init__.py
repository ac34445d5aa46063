"""Defines the dialogs that the main window opens."""
