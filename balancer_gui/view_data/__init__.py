"""Computes the arrays and captions of the plots and tables. The window only paints them."""
