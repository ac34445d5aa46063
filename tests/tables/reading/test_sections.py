"""Neither a file's size nor reading it in sections changes the table or its notes."""

import datetime
import decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from balancer_gui.messages import Refusal
from balancer_gui.numerics.progress import SILENT
from balancer_gui.tables.reading import sections
from balancer_gui.tables.settings import TableSettings
from balancer_gui.tables.table_parts import read_tables
from tests.tables.fuzzing import ODD_ROWS, contents, whole
from tests.tables.opening import opened, small_parts

NO_TARGET = TableSettings(guess_target=False)


@pytest.fixture
def saved(tmp_path):
    def save(odd, at=50):
        lines = ["id;x;y;k", *(f"{n};{n * 0.37:.4f};{n / 7!r};{'ab'[n % 2]}" for n in range(60))]
        lines.insert(at, odd)
        (tmp_path / "t.csv").write_bytes("\r\n".join([*lines, ""]).encode(errors="surrogateescape"))
        return tmp_path / "t.csv"

    return save


@pytest.fixture
def both_ways(monkeypatch):
    def read(path, settings=NO_TARGET):
        expected = contents(whole(path, settings))
        with monkeypatch.context() as patch:
            small_parts(patch, 600)
            assert contents(read_tables(path, settings)) == expected
        return expected

    return read


@pytest.mark.parametrize("odd", ODD_ROWS)
def test_a_late_odd_row_is_treated_as_in_a_small_file(saved, both_ways, odd):
    both_ways(saved(odd))


@pytest.mark.parametrize(
    ("odd", "kind"), [("7;1.5 ;2.5;a", "spaces_removed"), ("7;1.5;2.5;\udcfd", "code_page")]
)
def test_a_late_space_or_bad_byte_gives_one_note_at_any_size(saved, both_ways, monkeypatch, odd, kind):
    monkeypatch.setattr("balancer_gui.tables.reading.decoding.BLOCK_BYTES", 200)
    path = saved(f"8;2.5;3.5;c\r\n{odd}")
    found = both_ways(path)
    assert kind in [note.kind for note in found["notes"]]
    assert found["columns"]["x"][1][50] == 1.5
    assert found["columns"]["k"][1][49:51] == ["c", "ı" if kind == "code_page" else "a"]


@pytest.mark.parametrize(("odd", "kind"), [(b"1.5 ,b\n", "spaces_removed"), (b"1.5,\xfd\n", "code_page")])
def test_a_large_file_that_is_opened_whole_notes_a_space_or_bad_byte(tmp_path, odd, kind):
    def notes(rows):
        half = ("0.123456789,c" + "a" * 90 + "\n").encode() * (rows // 2)
        (tmp_path / "t.csv").write_bytes(b"x,k\n" + half + odd + half)
        return opened(tmp_path / "t.csv").notes

    large = notes(25_000)
    assert large == notes(20)
    assert kind in [note.kind for note in large]


def test_a_late_bad_byte_in_unicode_text_is_refused_at_any_size(saved, both_ways):
    message, flag = both_ways(saved("8;2.5;3.5;ç\r\n7;1.5;2.5;Caf\udce9"))
    assert ("such as 'Caf\ufffd'" in message, flag) == (True, "--encoding")


def test_a_byte_that_no_encoding_has_is_refused_at_any_size(saved, both_ways):
    assert both_ways(saved("7;1.5;2.5;\udc81"))[1] == "--encoding"


def test_an_unlabelled_total_is_known_by_the_sum_of_all_parts(tmp_path, both_ways):
    (path := tmp_path / "t.csv").write_text("k,x\n" + "a,1.5\n" * 400 + ",600\n")
    assert both_ways(path)["columns"]["x"][1] == [1.5] * 400


def test_parquet_in_parts(tmp_path, both_ways):
    rows = range(200)
    columns = {
        "n": [None if n < 150 else n for n in rows],
        "k": pa.array(["red" if n < 190 else "Red" for n in rows]).dictionary_encode(),
        "price": [decimal.Decimal(n) / 4 for n in rows],
        "tags": [[n] for n in rows],
        "day": [datetime.date(2024, 1, 1 + n % 9) for n in rows],
    }
    pyarrow.parquet.write_table(pa.table(columns), path := tmp_path / "t.parquet")
    assert "spellings_merged" in [note.kind for note in both_ways(path)["notes"]]


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_sections_of_a_very_long_file_add_up(tmp_path, both_ways, monkeypatch, name):
    monkeypatch.setattr(sections, "COLUMN_BYTES", 500)
    rows = range(300)
    frame = pd.DataFrame(
        {
            "x": [f"{n}.5" if n % 70 else "?" for n in rows],
            "code": [f"{n:03}" for n in rows],
            "k": ["abc"[n % 3] for n in rows],
        }
    )
    path = tmp_path / name
    settings = NO_TARGET.with_column("k", merges={"c": "b"})
    if name == "t.csv":
        frame.to_csv(path, index=False)
    else:
        frame.to_parquet(path)
    assert both_ways(path, settings)["columns"]["k"][1] == list("abb" * 100)
    small_parts(monkeypatch, 600)
    assert sum(1 for _ in sections.read_sections(path, settings.reading, SILENT)) > 2


def test_a_column_that_begins_with_an_empty_section_is_still_numbers(tmp_path, monkeypatch):
    small_parts(monkeypatch, 200)
    monkeypatch.setattr(sections, "COLUMN_BYTES", 300)
    (path := tmp_path / "t.csv").write_text("k,x\n" + "a,\n" * 200 + "b,1.5\n" * 100 + "a,\n" * 300)
    tables = list(read_tables(path, NO_TARGET, ["x"]))
    assert all(table.columns["x"].kind == "number" and not table.notes for table in tables)


@pytest.mark.parametrize(("early", "late"), [("1", "007"), ("1", "many"), ("$1", "€1"), ("1.5", "1,5")])
def test_sections_that_disagree_are_refused_with_a_flag_that_works(tmp_path, monkeypatch, early, late):
    small_parts(monkeypatch, 200)
    monkeypatch.setattr(sections, "COLUMN_BYTES", 1)
    cells = [early] * 200 + [late] * 200
    (path := tmp_path / "t.csv").write_text("n;k\n" + "".join(f"{cell};a\n" for cell in cells))
    with pytest.raises(Refusal, match="column 'n'") as refusal:
        list(read_tables(path, NO_TARGET))
    assert "--kind n=text" in str(refusal.value.flag)
    assert contents(read_tables(path, NO_TARGET.with_column("n", kind="text")))["columns"]["n"][1] == cells
