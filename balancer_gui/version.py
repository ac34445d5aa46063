"""Holds Balancer's version, so that any package can import it without the Python API."""

__version__ = "0.3.0"
