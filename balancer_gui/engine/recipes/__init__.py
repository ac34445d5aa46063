"""The set-up of a job, as a value and as a file."""
