"""The parts of a report that need Qt: its pictures, and its pages as a PDF."""
