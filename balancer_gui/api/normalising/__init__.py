"""This package holds the base classes of normalisers, which rescale or transform numeric columns."""
