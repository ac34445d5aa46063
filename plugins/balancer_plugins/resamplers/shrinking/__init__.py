"""Methods that bring the large classes down to an amount."""
