"""The panels around the views. Each shows one thing, and needs only a Document."""
