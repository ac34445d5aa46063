"""Balancer: balance a table's classes and normalise its columns."""

__version__ = "0.1.0"
