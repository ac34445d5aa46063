"""From a file to a Table and back: file -> Sheet (cells as saved) -> Table (kinds and roles) -> file."""
