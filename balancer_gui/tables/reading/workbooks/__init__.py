"""Excel and OpenDocument workbooks: from a worksheet to a grid of cells."""
