"""A file that is written in parts must equal the one that the whole table gives."""

import pyarrow as pa
import pyarrow.parquet
import pytest

from balancer_gui.numerics.progress import SILENT
from balancer_gui.tables.writing import Dialect, Output, write_files
from balancer_gui.tables.writing.parts_writer import write_parts
from tests.tables.opening import opened, values


@pytest.mark.parametrize("ending", ["csv", "tsv.gz", "parquet", "arff", "xlsx"])
def test_parts_are_written_as_the_whole_table_is(tmp_path, ending):
    columns = {
        "widened": ("number", [1, 2, 2.5, None, 3, 4]),
        "empty_at_first": ("integer", [None, None, 5, 6, 7, 8]),
        "whole_at_first": ("number", [1.0, 2.0, 3.0, 4.0, 5.5, 6.0]),
        "whole": ("number", [1.0, 2.0, None, None, 5.0, 6.0]),
        "day": ("date", ["01/02/2024", "03/04/2024", None, None, "25/12/2024", None]),
        "doubtful_day": ("date", ["13/01/2024", None, None, None, "01/13/2024", None]),
        "label": ("category", ["b", "b", "=c", "b", "a", None]),
        "formula": ("text", ["=1", "x", "y", "z", None, None]),
    }
    kinds = {name: kind for name, (kind, _) in columns.items()}

    def output(rows):
        return Output(pa.table({name: cells[rows] for name, (_, cells) in columns.items()}), kinds)

    whole_path = tmp_path / f"whole.{ending}"
    parts_path = tmp_path / f"parts.{ending}"
    parts = (output(slice(start, start + 2)) for start in (0, 2, 4))
    assert write_parts(parts_path, parts, Dialect(), [], SILENT) == write_files(
        {whole_path: output(slice(6))}, Dialect()
    )
    if ending == "xlsx":  # It holds the time at which it was written.
        assert values(opened(parts_path)) == values(opened(whole_path))
    else:
        assert parts_path.read_bytes() == whole_path.read_bytes()
