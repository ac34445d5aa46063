"""These modules hold the dialogs that the main window opens."""
