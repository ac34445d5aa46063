"""Finding plugins, listing their methods and options, and surviving their faults."""
