"""Every column at a glance: its gaps, its distinct values, its shape, and how well it tells the class."""
