"""CSV, TSV and other separated text: from text to a grid of cells."""
