"""The one parser of dates that are held as text or as numbers. Reading, steps and exports all use it."""
