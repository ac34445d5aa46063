"""Turning a stage into files."""
