"""Loads plugins, lists and searches their methods and options, and reports their faults."""
