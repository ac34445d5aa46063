"""This package loads plugins, lists their methods and options, and reports their faults."""
