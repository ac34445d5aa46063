"""Reading ARFF files, and the fast path for their plain lines."""

import datetime
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer_gui.messages import Refusal
from balancer_gui.numerics.progress import SILENT
from balancer_gui.tables.reading import arff_reader
from balancer_gui.tables.reading.decoding import DecodedText
from balancer_gui.tables.sheet import Source
from tests.tables.opening import opened, saved_lines, values
from tests.tables.reading.samples import outcome

ARFF_VALUES = [
    "a",
    " a b ",
    "'a b'",
    ' "c" ',
    "'?'",
    "?",
    "",
    "''",
    "<null>",
    "\u00a0é",
    "x\\y",
    "\t1",
    "'5%'",
]
ODD_ARFF_VALUES = ["'a,b'", r"'it\'s'", "it's", "'\"'", "a % b", "{2}", "a,b", "'a' b", "\t'a'"]


@pytest.mark.parametrize(
    ("declared", "cell", "expected"),
    [
        ("MM.dd.yyyy", "03.04.2020", datetime.date(2020, 3, 4)),
        ("d/M/yy", "3/4/99", datetime.date(1999, 4, 3)),
        ("yyyyMMdd", "20200304", datetime.date(2020, 3, 4)),
        ("dd MMM yyyy hh:mm a", "03 Apr 2020 12:05 AM", datetime.datetime(2020, 4, 3, 0, 5)),
        ("MM.dd.yyyy", "02.30.2020", "02.30.2020"),
    ],
)
def test_declared_date_formats(tmp_path, declared, cell, expected):
    table = opened(
        saved_lines(tmp_path, "@relation r", f'@attribute d date "{declared}"', "@data", f"'{cell}'", "?")
    )
    assert values(table)["d"] == [expected, None]
    assert ("date_format_unused" in [note.kind for note in table.notes]) == (expected == cell)


def test_sparse_rows_with_weights_and_labels_parted_by_spaces(tmp_path):
    head = ["@relation r", "@attribute x real", "@attribute c {a 'b c'}", "@data"]
    table = opened(saved_lines(tmp_path, *head, "{1 'b c'}, {0.5}", "2 'b c' {3} % why", "{0 4}"))
    assert values(table) == {"x": [0, 2, 4], "c": ["b c", "b c", "a"], "_weight": [0.5, 3, 1]}


@pytest.mark.parametrize("row", ["1,New York", "1,,foo,a"])
def test_spaces_do_not_mend_a_short_arff_row(tmp_path, row):
    head = ["@relation r", "@attribute x real", "@attribute s string", "@attribute c {a,b}", "@data"]
    with pytest.raises(Refusal, match="Line 6 has"):
        opened(saved_lines(tmp_path, *head, row))


@pytest.mark.parametrize(
    ("names", "row", "counts"),
    [
        ("xy", "1", "1 value, but the file declares 2 attributes."),
        ("x", "1,2", "2 values, but the file declares 1 attribute."),
    ],
)
def test_a_row_of_the_wrong_width_is_counted_with_the_right_plurals(tmp_path, names, row, counts):
    attributes = [f"@attribute {name} real" for name in names]
    with pytest.raises(Refusal) as refusal:
        opened(saved_lines(tmp_path, "@relation r", *attributes, "@data", row))
    assert counts in str(refusal.value)


@given(
    st.lists(st.lists(st.sampled_from(4 * ARFF_VALUES + ODD_ARFF_VALUES), min_size=2, max_size=2), max_size=8)
)
def test_arff_lines_are_split_at_once_as_they_are_one_by_one(rows):
    text = "@relation r\n@attribute a string\n@attribute b string\n@data\n" + "\n".join(map(",".join, rows))

    def read():
        return arff_reader.read_arff(DecodedText.of_bytes(text.encode()), Source("t"), SILENT)

    with patch.object(arff_reader, "_CELLS_AT_ONCE", 6):
        quick = outcome(read)
    with patch.object(arff_reader, "_PLAIN_LINE", "^$"):
        assert quick == outcome(read)
