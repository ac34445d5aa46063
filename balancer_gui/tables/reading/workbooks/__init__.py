"""Reads a worksheet of an Excel or OpenDocument workbook with calamine. Start at `workbook_reader`."""
