"""These charts show the results of an evaluation."""
