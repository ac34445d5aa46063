"""Describes the report on a recipe and its evaluation, and writes it as a Word document or a web page."""
