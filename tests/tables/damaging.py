"""Seeded damage to files of each format. Each must give a table that can be exported, or a refusal."""

import io
import random
import re
import tempfile
import zipfile
from functools import cache, partial
from pathlib import Path

import pandas as pd
import pyreadstat
import xlsxwriter

from balancer_gui.engine.output.export import ExportSettings, export_result
from balancer_gui.messages import Refusal
from tests.support import DATA, FAULTS, built_ins, run

TEXT_BITS = [
    *"\"',;\t\n\r {}%?\\\0ş<>#",
    "",
    "1.234",
    "1,5",
    "88,47-",
    "Rs5",
    "２９",
    "+1",
    "1e999",
    "9" * 25,
]
TEXT_BITS += [
    "Total",
    "Records",
    "\n\n",
    ",,,",
    "c",
    "d",
    "class",
    "meta",
    "cD#x",
    "2020",
    "Mean",
    "-",
    "nan",
]
ARFF_BITS = [
    "@data",
    "@inputs ",
    "@outputs ",
    "<null>",
    "{2}",
    "{0 1}",
    "{}",
    " date ",
    "yyyy",
    "'T'",
    "MMM",
    "hh",
]
ARFF_BITS += ["\n@attribute z {a b}\n", "\n@attribute z date 'd/M/yy a SSS E'\n", "numeric", "string"]
PAGE_BITS = [
    "<table>",
    "</table>",
    "<tr>",
    "</tr>",
    "<td>",
    "</td>",
    "<td colspan=9999>",
    "<td rowspan=9999>x",
]
PAGE_BITS += [
    "<!--",
    "<![x",
    "<![CDATA[",
    "&#0;",
    "&#xD800;",
    "<script>",
    '<Row ss:Index="9999999">',
    "<Cell>",
]
PAGE_BITS += [
    '<Cell ss:Index="3" ss:MergeDown="2">',
    '<Data ss:Type="Number">',
    "<Worksheet ss:Name=S>",
    "<br>",
]
XML_VALUES = [
    "",
    "0",
    "1",
    "-1",
    "A1",
    "Z99",
    "A0",
    "XFD1048576",
    "A1:XFD1048576",
    "99999999999",
    "e",
    "s",
    "x",
]
XML_VALUES += [
    "str",
    "d",
    "true",
    "collapse",
    "float",
    "1e999",
    "16384",
    "1048576",
    "0000",
    "General",
    "[$-F800]",
]


def in_text(rng, data, bits):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 3, 6])):
        at = rng.choice([rng.randrange(len(data) + 1), rng.randrange(min(len(data), 150) + 1), len(data)])
        data[at : at + rng.choice([0, 0, 1, 4, 60])] = rng.choice(bits).encode() * rng.choice(
            [1, 1, 1, 3, 300]
        )
    return bytes(data)


def in_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data))
        new = rng.choice([rng.randbytes(1), b"\xff\xff\xff\x7f", b"\0", b"\xff" * 2])
        data[at : at + len(new)] = new
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.1 else data)


def in_archive(rng, data):
    if rng.random() < 0.1:
        return in_bytes(rng, data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = {name: archive.read(name) for name in archive.namelist()}
    for _ in range(rng.randint(1, 3)):
        name = rng.choice([name for name in parts if re.search(r"sheet|content|styles|workbook", name)])
        pattern, bits = rng.choice(
            [(rb'(?<==")[^"]*', XML_VALUES), (rb"(?<=>)[^<]+", TEXT_BITS), (rb"<[^>]*>", [""])]
        )
        if name.endswith(".bin"):
            parts[name] = in_bytes(rng, parts[name] or b"?")
        elif found := list(re.finditer(pattern, parts[name])):
            start, end = rng.choice(found).span()
            parts[name] = parts[name][:start] + rng.choice(bits).encode() + parts[name][end:]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
        for name, content in parts.items():
            copy.writestr(name, content)
    return packed.getvalue()


@cache
def samples(*patterns):
    return [(path.suffix, path.read_bytes()) for glob in patterns for path in sorted(FAULTS.glob(glob))]


@cache
def workbooks():
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        styles = [book.add_format({"num_format": code}) for code in ("00000", 14, 44)]
        sheet.write_row(0, 0, ["zip", "day", "fee", "twice"])
        for row in range(1, 6):
            for column, style in enumerate(styles):
                sheet.write(row, column, 400 * row, style)
            sheet.write_formula(row, 3, "=1/0", None, "#DIV/0!")
    with zipfile.ZipFile(binary := io.BytesIO(), "w") as archive:  # Only enough to be taken for xlsb.
        archive.writestr("xl/workbook.bin", b"?")
        archive.writestr("xl/worksheets/sheet1.bin", (b"\0\4" + bytes(4) + b"\2\x0c" + bytes(12)) * 9)
    return [
        (".xlsx", data.getvalue()),
        (".xlsb", binary.getvalue()),
        *samples("[!s]*.xlsx", "hidden*.ods", "hidden*.ods"),
    ]


@cache
def stat_files():
    frame = pd.DataFrame(
        {"a": [1.0, 2, 9] * 3, "b": ["x", "long text here", ""] * 3, "c": pd.Timestamp(2020, 1, 2)}
    )
    labels = {"variable_value_labels": {"a": {1: "One", 9: "Refused"}}}
    with tempfile.TemporaryDirectory() as folder:
        pyreadstat.write_sav(frame, f"{folder}/a.sav", missing_ranges={"a": [9], "b": ["x"]}, **labels)
        pyreadstat.write_sav(frame, f"{folder}/b.sav", row_compress=True)
        pyreadstat.write_sav(frame, f"{folder}/c.zsav", compress=True)
        pyreadstat.write_dta(
            frame.assign(d=[1, "a", None] * 3), f"{folder}/d.dta", missing_user_values={"d": ["a"]}, **labels
        )
        pyreadstat.write_dta(frame, f"{folder}/e.dta", version=12, **labels)
        pyreadstat.write_sas7bdat(frame, f"{folder}/f.sas7bdat")
        return [(path.suffix, path.read_bytes()) for path in sorted(Path(folder).iterdir())]


def damaged(files, damage, seed, folder):
    rng = random.Random(seed)
    ending, data = rng.choice(files())
    (path := folder / f"in{ending}").write_bytes(damage(rng, data))
    try:
        result = run(path, reading={"skip_hidden": rng.random() < 0.3})
        out = folder / f"out.{rng.choice(['csv', 'arff', 'parquet', 'xlsx', 'sav', 'dta'])}"
        export_result(result, ExportSettings(out, formats=built_ins().formats))
    except Refusal as refusal:
        if re.search("plugin '|out of memory", str(refusal)):
            raise
        return "refused"
    return "table"


DAMAGED = {
    "text": partial(damaged, partial(samples, "*.csv", "*.t??", "*.data"), partial(in_text, bits=TEXT_BITS)),
    "arff": partial(
        damaged, partial(samples, "*.arff", "*.dat"), partial(in_text, bits=TEXT_BITS + ARFF_BITS * 3)
    ),
    "page": partial(
        damaged, partial(samples, "web-page.xls"), partial(in_text, bits=TEXT_BITS + PAGE_BITS * 3)
    ),
    "workbook": partial(damaged, workbooks, in_archive),
    "xls": partial(
        damaged, lambda: [*samples("hidden*.xls"), (".xls", (DATA / "old-excel.xls").read_bytes())], in_bytes
    ),
    "parquet": partial(damaged, partial(samples, "*.parquet"), in_bytes),
    "statistics": partial(damaged, stat_files, in_bytes),
}
