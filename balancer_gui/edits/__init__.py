"""From what the analyst points at to ordinary steps. Only this package knows built-in methods by id."""
