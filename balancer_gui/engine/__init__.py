"""Finding plugins, and running a Recipe on a table to give a Result."""
