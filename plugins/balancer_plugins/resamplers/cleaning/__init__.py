"""Methods that remove rows by a rule, however many that is."""
