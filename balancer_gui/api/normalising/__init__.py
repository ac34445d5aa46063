"""The base classes of normalisers."""
