"""Turns actions on a column, a cell or a class into recipe steps, and decides where each step goes.

Only this package knows the built-in methods by their ids.
"""
