"""The report of a job, as one self-contained web page."""
