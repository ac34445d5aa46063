"""The window. It edits a recipe and shows a Result, and is the only part of Balancer that uses Qt."""
