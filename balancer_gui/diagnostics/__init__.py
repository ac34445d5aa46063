"""Finds what makes a result misleading: leaks, unfair splits and unrealistic synthetic rows."""
