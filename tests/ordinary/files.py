"""These functions write the tables that the tests open."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter


def frame(rows=40, **columns):
    """Return the columns, each repeated to this length, with a measurement and a target after them."""
    cycled = {name: [cells[at % len(cells)] for at in range(rows)] for name, cells in columns.items()}
    spent = np.random.default_rng(0).normal(50, 9, rows).round(1)
    return pd.DataFrame({**cycled, "spent": spent, "churn": np.where(np.arange(rows) % 4 == 1, "yes", "no")})


def write_lines(name, *lines, encoding="utf-8"):
    Path(name).write_bytes("\n".join([*lines, ""]).encode(encoding))


def write_workbook(name, rows, formats=None, **options):
    with xlsxwriter.Workbook(name, options) as book:
        sheet = book.add_worksheet()
        styles = {at: book.add_format({"num_format": code}) for at, code in (formats or {}).items()}
        for number, row in enumerate(rows):
            for at, cell in enumerate(row):
                if cell not in (None, ""):
                    sheet.write(number, at, cell, styles.get(at))
    return name


def edit_sheet(name, pattern, replacement, part="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(name) as archive:
        parts = {member: archive.read(member) for member in archive.namelist()}
    parts[part], count = re.subn(pattern, replacement, parts[part])
    assert count
    with zipfile.ZipFile(name, "w") as archive:
        for member, content in parts.items():
            archive.writestr(member, content)
