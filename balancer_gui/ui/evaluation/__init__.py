"""The "Did it help?" tab."""
