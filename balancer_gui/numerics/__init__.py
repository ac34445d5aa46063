"""Holds numerical code that knows no recipes: arrays, neighbour search, statistics, threads and progress."""
