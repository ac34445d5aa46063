"""Finds leaks, unfair splits and unrealistic synthetic rows, and sorts notes by importance."""
