"""Making sense of a Result: pictures, advice, checks, evaluation and the report. Nothing here uses Qt."""
