"""Seeded messy files, and what must hold for each. `python -m tests.long.fuzz` tries many more seeds."""

import csv
import gzip
import io
import random

import pyarrow as pa
import pytest

from balancer_gui.messages import Refusal, Tally
from balancer_gui.numerics.progress import SILENT
from balancer_gui.tables.reading import decoding, read_file
from balancer_gui.tables.reading.delimited import csv_fast_path, splitting
from balancer_gui.tables.reading.delimited.quoting import Quoting
from balancer_gui.tables.settings import TableSettings
from balancer_gui.tables.table import TableMaker
from balancer_gui.tables.table_parts import read_tables
from balancer_gui.tables.writing import Dialect, Output, write_files
from tests.support import DATA
from tests.tables.opening import small_parts

FORMS = [path.read_bytes() for path in sorted((DATA / "saved-forms").iterdir())]
BITS = [*"\"',;\t\n\r {}%?\\\0ş", "", "1.234", "1,5", "-0", "1e999", "NA", "007", "9" * 25, "2024-02-30"]
BITS += ["01.02.2024", "12%", "$5", "(3)", "Total", "a", "1", "2.5", "inf", "@data", "sep=;", "=1"]
POOLS = [
    *(["1", "2", "30"], ["0", "1"], ["1.5", "2.25", "7"], ["1,5", "20,25"], ["1.234", "2.345"], [""]),
    *(["yes", "no", "Yes"], ["çok\nsatır", 'a "b"', "c; d"], ["2024-03-05", "2024-03-14"], ["$5", "$7.50"]),
]
ODD_ROWS = [
    *("", ";;;", "7;;;", "7;1.5;2.5", "7;1.5;2.5;a;b", "id;x;y;k", "7;?;2.5;a", "7;nan;2.5;a", "7;inf;2.5;a"),
    *("7;1e999;2.5;a", "7;1,5;2.5;a", "7;1.234.567;2.5;a", "7;0x10;2.5;a", "7;12%;2.5;a", "7;1.5;2.5; a"),
    *('7;1.5;2.5;"a\nb"', '7;1.5;2.5;"a', '7;"1.5";2.5;a', "Total;1.5;;", "007;1.5;2.5;a", "7;;2.5;ş"),
    *('7;"042";2.5;a', "7;1.5;038.9;a", "7;+4915112345678;2.5;a", "7; 042;2.5;a", "7;1.5;2.5;A"),
    *("7;1.5 ;2.5;a", '7;"1.5\t";2.5;a', "007;042;2.5;a", "7;042;2.5;a"),
]


def messy(rng):
    if rng.random() < 0.5:
        data = bytearray(rng.choice(FORMS))
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 9, 200])] = rng.choice(BITS).encode()
        return bytes(data)
    pools = [rng.sample(BITS, rng.randint(1, 3)) for _ in range(rng.randint(1, 4))]
    kinds = ["numeric", "string", "date", "{a,1}"]
    arff = "".join(f"@attribute c{j} {rng.choice(kinds)}\n" for j in range(len(pools)))
    names = ",".join(f"c{j}" for j in range(len(pools)))
    head = rng.choice(["", f"{names}\n", f"@relation r\n{arff}@data\n"])
    rows = [",".join(map(rng.choice, pools)) for _ in range(rng.randint(0, 12))]
    return (head + "\n".join(rows)).replace(",", rng.choice(",,;\t")).encode()


def nearly_tidy(rng):
    """A table with a few surprises, each anywhere in it."""
    pools = [rng.choice(POOLS) for _ in range(rng.randint(1, 4))]
    names = [f"c{j}" for j in range(len(pools))]
    rows = [list(map(rng.choice, pools)) for _ in range(rng.randint(20, 60))]
    for _ in range(rng.randint(0, 3)):
        rng.choice(rows)[rng.randrange(len(pools))] = rng.choice([*BITS, "1.5 ", "0.5", "YES"])
    for _ in range(rng.randint(0, 2)):
        rows.insert(rng.randrange(len(rows)), rng.choice([[], names, ["Total"], [*rows[0], "", ""]]))
    above = rng.choice([[], [names], [names], [["Report"], [], names], [["", *names[1:]]]])
    below = rng.choice([[], [], [["Total", "9"]], [[], ["Source: us"], ["* guessed"]]])
    text = io.StringIO()
    line_end = rng.choice(["\n", "\r\n", "\r"])
    csv.writer(text, delimiter=rng.choice(",;\t "), lineterminator=line_end).writerows(above + rows + below)
    data = text.getvalue().encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1254"]))
    data += rng.choice([b""] * 10 + [b"\xfd", b"\x81"])
    return gzip.compress(data) if rng.random() < 0.2 else data


def output_of(table):
    columns = table.columns.values()
    return Output(pa.table({c.name: c.values for c in columns}), {c.name: c.kind for c in columns})


def table_or_refusal(seed, folder):
    rng = random.Random(seed)
    path = folder / "in.csv"
    path.write_bytes(messy(rng))
    try:
        table = TableMaker(read_file(path, TableSettings().reading)).make(TableSettings())
        out = folder / f"out.{rng.choice(['csv', 'csv', 'arff', 'parquet', 'xlsx'])}"
        write_files({out: output_of(table)}, Dialect())
    except Refusal:
        return "refused"
    return "table"


def contents(tables):
    """All that these tables hold and say, as if they were one, or else their refusal."""
    try:
        tables = list(tables)
        tally = Tally()
    except Refusal as refusal:
        return str(refusal), refusal.flag
    for note in (note for table in tables for note in table.notes):
        tally.add(note)
    columns = {
        name: (
            {(t.columns[name].kind, t.columns[name].decimal, t.columns[name].values.type) for t in tables},
            [value for table in tables for value in table.columns[name].values.to_pylist()],
        )
        for name in tables[0].columns
    }
    return {"columns": columns, "notes": tally.notes, "roles": tables[-1].roles, "source": tables[-1].source}


def whole(path, settings):
    sheet = read_file(path, settings.reading)
    table = TableMaker(sheet).make(settings.for_columns(sheet.columns))
    assert contents([table])["notes"] == list(table.notes)  # Adding them up changes none.
    yield table


def same_in_parts(seed, folder):
    rng = random.Random(seed)
    path = folder / "in.csv"
    path.write_bytes(nearly_tidy(rng) if seed % 4 else messy(rng))
    choices = [{}, {}, {"kind": "number"}, {"kind": "category"}, {"decimal": ","}, {"merges": {"Yes": "yes"}}]
    settings = TableSettings(
        target=rng.choice([None, "c1"]),
        guess_target=False,
        columns={"c0": rng.choice(choices), "absent": {"kind": "text"}},
        found={"c2": {"kind": rng.choice([None, "text", "category"])}},
    )
    expected = contents(whole(path, settings))
    with pytest.MonkeyPatch.context() as patch:
        small_parts(patch, rng.choice([60, 150, 400]))
        assert contents(read_tables(path, settings)) == expected
    return "refused" if isinstance(expected, tuple) else "table"


def same_text_in_blocks(seed, _folder=None):
    """Text is decoded as Python decodes it, or is refused, wherever the ends of the blocks fall."""
    rng = random.Random(seed)
    text = "a" * rng.randint(1, 130) + "".join(rng.choices("ab,\nçş€", k=rng.randint(1, 20)))
    data = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1254"]))
    at = rng.randint(0, len(data))
    data = data[:at] + rng.choice([b"", b"", b"\xfd", b"\x81", b"\xc3"]) + data[at:]

    def encoding():
        try:
            decoded = decoding.decode(data, TableSettings().reading)
        except Refusal:
            return "refused"
        assert b"".join(decoded.blocks()).decode() == data.decode(decoded.encoding)
        return decoded.encoding

    expected = encoding()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "BLOCK_BYTES", 64)
        assert encoding() == expected
    return "refused" if expected == "refused" else "table"


def same_by_fast_path(seed, folder):
    rng = random.Random(seed)
    path = folder / "in.csv"
    mark, separator = rng.choice([".,", ".;", ",;", ".\t"])
    rows = [
        [f"{n}", f"{rng.gauss(0, 9):.4f}".replace(".", mark), rng.choice(["a", "b c"])] for n in range(120)
    ]
    for _ in range(rng.choice([0, 1, 1, 2])):
        row = rng.choice([*rows, *rows[-1:] * 20])
        position = rng.randrange(3)
        bit = rng.choice([*BITS, *" \t0+\ufeff\u00a0" * 3])
        row[position] = rng.choice([bit, bit + row[position], row[position] + bit, f'"{row[position]}{bit}"'])
    order = rng.sample(range(3), 3)
    line_end = rng.choice(["\n", "\r\n"])
    names = ["n", rng.choice(["x", "x", "code"]), "k"]
    lines = [separator.join(row[j] for j in order) for row in [names, *rows]]
    path.write_bytes((line_end.join(lines) + line_end * rng.choice([0, 1, 1, 2])).encode())
    settings = TableSettings(columns={"x": rng.choice([{}, {}, {"kind": "text"}, {"decimal": ","}])})
    with pytest.MonkeyPatch.context() as patch:
        expected = contents(whole(path, settings))
        patch.setattr(csv_fast_path, "END_BYTES", 150)
        patch.setattr(splitting, "PIECE_BYTES", rng.choice([30, 200]))
        assert contents(whole(path, settings)) == expected
        if isinstance(expected, tuple):
            return "refused"
        return (
            "fast path"
            if any(c.as_saved for c in read_file(path, settings.reading).columns.values())
            else "table"
        )


def split_as_by_csv_module(seed, _folder=None):
    """Wherever the cuts fall, the cells are those that Python's own reader finds."""
    rng = random.Random(seed)
    bits = ["a", "ş", ",", ",", "\n", "\n", "\r\n", "\r", '"', '""', '"b\nc"', ',"d,\n",', "x"]
    text = "a" + "".join(rng.choices(bits, k=rng.randint(0, 40))) + "\nz\n"
    rows = list(csv.reader(io.StringIO(text, newline="")))
    width = rng.randint(1, 3)
    splitter = splitting.Splitter(",", Quoting(is_guessed=False), width)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "PIECE_BYTES", rng.choice([1, 4, 100]))
        cut = splitting.line_pieces([text.encode()], width)
        grids = splitter.grids(cut, 1, 100, rng.choice([10, 1000]), SILENT)
        if rows[-1] != ["z"]:
            with pytest.raises(Refusal, match=f"in row {len(rows)} is never closed"):
                list(grids)
            return "refused"
        found = [row for grid in grids for row in grid.rows(range(len(grid)))]
    assert list(map(_filled, found)) == list(map(_filled, rows))
    return "table"


def _filled(row):
    return {position: cell.strip() for position, cell in enumerate(row) if cell.strip()}


CHECKS = (table_or_refusal, same_in_parts, same_text_in_blocks, same_by_fast_path, split_as_by_csv_module)
