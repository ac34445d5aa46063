"""Finding plugins, and running a recipe on a table to give a Result."""
