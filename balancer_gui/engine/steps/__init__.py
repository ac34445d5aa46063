"""The fit-and-apply contract, the kinds of step that meet it, and running a list of steps."""
