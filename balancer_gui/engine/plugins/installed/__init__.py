"""Adds, updates and removes the plugins in the plugin folder, without running any of their code."""
