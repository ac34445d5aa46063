"""This package parses dates that are stored as text or as numbers. Reading, steps and exports all use it."""
