"""Reading Parquet files."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from balancer_gui.tables.settings import TableSettings
from balancer_gui.tables.table_parts import read_tables
from tests.support import FAULTS
from tests.tables.opening import note_of, opened, small_parts, values


def test_a_pandas_index_of_evenly_spaced_ids_is_a_column(tmp_path, monkeypatch):
    frame = pd.DataFrame({"x": [0.5] * 20}, index=pd.RangeIndex(1000, 1040, 2, name="customer"))
    frame.to_parquet(path := tmp_path / "t.parquet")
    assert values(opened(path))["customer"] == list(frame.index)
    small_parts(monkeypatch, 64)
    tables = list(read_tables(path, TableSettings(guess_target=False)))
    assert len(tables) > 2
    assert [value for table in tables for value in values(table)["customer"]] == list(frame.index)
    frame.rename_axis(None).to_parquet(path)
    assert list(opened(path).columns) == ["x"]


def test_bytes_that_are_text_are_text(tmp_path):
    assert set(values(opened(FAULTS / "bytes.parquet"))["left"]) == {"yes", "no"}
    pyarrow.parquet.write_table(pa.table({"b": [b"a", b"\xff"]}), path := tmp_path / "t.parquet")
    assert note_of(opened(path), "bytes_kept").columns == ("b",)
