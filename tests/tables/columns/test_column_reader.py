"""These tests read columns as people really fill them in, and check the values."""

import datetime
import os

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancer_gui.api import Refusal
from balancer_gui.engine.output.export import ExportSettings, export_result
from balancer_gui.tables.settings import TableSettings
from balancer_gui.tables.table import TableMaker
from tests.support import DATA, FAULTS, counts, exported, run, sheet_of, step
from tests.tables.opening import note_text, opened, values


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "t.csv").write_text(text, "utf-8")
        return tmp_path / "t.csv"

    return save


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%Y-%m-%d %H:%M:%S"]
)
def test_dates_keep_their_spelling_in_text_and_are_true_dates_in_parquet(saved, balancer, tmp_path, spelling):
    days = [datetime.datetime(2024, 3, day) for day in (5, 14, 28)]
    source = saved("day,x\n" + "".join(f"{day:{spelling}},{n}.5\n" for n, day in enumerate(days)))
    assert opened(source).columns["day"].kind == "date"
    for name in ("o.csv", "o.parquet"):
        balancer("run", source, "-o", tmp_path / name)
    assert (tmp_path / "o.csv").read_text() == source.read_text()
    assert (
        pyarrow.parquet.read_table(tmp_path / "o.parquet")["day"].cast(pa.timestamp("s")).to_pylist() == days
    )


def test_dates_with_two_readings_stay_text(saved, balancer, tmp_path):
    ran = balancer("run", saved("day,x\n01/02/2024,1.5\n03/04/2024,2.5\n"), "-o", tmp_path / "o.parquet")
    assert "the order of day and month is unclear" in ran.err
    assert pyarrow.parquet.read_table(tmp_path / "o.parquet")["day"].to_pylist() == [
        "01/02/2024",
        "03/04/2024",
    ]


def test_repeated_and_missing_names_are_made_distinct(saved):
    table = opened(saved("x,x,,y\n1.5,2,3,a\n4.5,5,7,b\n"))
    assert values(table) == {"x": [1.5, 4.5], "x_2": [2, 5], "column_3": [3, 7], "y": ["a", "b"]}
    assert "Column 2 has the duplicate name 'x'" in note_text(table)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234", "12.5"], [1.234, 12.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1 234,5", "−2"], [1234.5, -2]),
        (["12%", "7,5%"], [0.12, 0.075]),
        (["₺1.520,50", "₺30"], [1520.5, 30]),
        (["(1,200.50)", "1e3"], [-1200.5, 1000]),
    ],
)
def test_numbers_in_their_usual_spellings(saved, cells, numbers):
    assert values(opened(saved("x;k\n" + "".join(f"{cell};a\n" for cell in cells))))["x"] == numbers


def test_the_offer_to_treat_slips_as_missing_keeps_the_numbers(saved):
    source = saved("x,class\n" + "".join(f"{n}.5,a\n" for n in range(20)) + "2O.5,b\n")
    first = run(source)
    (remedy,) = next(note.remedies for note in first.notes if "'2O.5' in row 22" in note.text)
    x = run(source, columns=remedy.edit(first.recipe).columns).opened.columns["x"]
    assert x.base.values.to_pylist() == [*(n + 0.5 for n in range(20)), None]


def test_the_limits_on_classes_and_columns(saved):
    with pytest.raises(Refusal, match="at most 1,000 classes"):
        run(saved("x,k\n" + "".join(f"{n}.5,c{n}\n" for n in range(1001))), target="k")
    with pytest.raises(Refusal, match="the limit is 10,000"):
        opened(saved("\n".join([",".join(["1"] * 10_001)] * 3)))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1254", "utf-16"])
def test_letters_that_first_come_late_in_a_large_file(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr("balancer_gui.tables.reading.decoding.BLOCK_BYTES", 502)
    names = ["plain"] * 300 + ["çğış" * 5] * 300
    (tmp_path / "t.csv").write_text("name,x\n" + "".join(f"{name},1.5\n" for name in names), encoding)
    assert values(opened(tmp_path / "t.csv"))["name"] == names


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "parquet", "arff"])
@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(
            st.none() | st.floats(-1e12, 1e12).filter(lambda x: x != round(x, 3)),
            st.none() | st.integers(-(10**14), 10**14),
            st.none() | st.dates(datetime.date(1901, 1, 1), datetime.date(2999, 1, 1)),
            st.sampled_from(["evet", "hayır", "NA", "a, b"]),
        ),
        max_size=12,
    )
)
def test_missing_values_and_dates_survive_every_format(tmp_path, ending, rows):
    rows = [(0.12345, 7, datetime.date(2024, 3, 5), "evet"), *rows, (2.5, 9, datetime.date(2024, 3, 6), "NA")]
    columns = dict(zip(["x", "n", "day", "class"], map(list, zip(*rows, strict=True)), strict=True))
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "source.parquet")
    export_result(
        run(tmp_path / "source.parquet", guess_target=False), ExportSettings(tmp_path / f"o.{ending}")
    )
    back = values(TableMaker(sheet_of(tmp_path / f"o.{ending}")).make(TableSettings(guess_target=False)))
    assert [day and str(day) for day in back.pop("day")] == [day and str(day) for day in columns.pop("day")]
    assert back == columns


def test_an_xls_workbook():
    assert values(opened(DATA / "old-excel.xls")) == {
        "no": ["007", "008", "009"],
        "yaş": [34, None, 51],
        "puan": [0.25, 1.5, 2.75],
        "ayrıldı": ["evet", "hayır", "hayır"],
    }


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("diagnosis", ["250.1", "038.9", "401.9"]),
        ("icd_code", ["250.10", "250.1", "401.9"]),
        ("code", ["1E5", "2E3", "1234"]),
        ("tel", ["+4512345", "+4598765", "+4511111"]),
    ],
)
def test_codes_that_look_like_numbers_keep_their_spelling(saved, name, cells):
    table = opened(saved(f"{name},x\n" + "".join(f"{cell},1.5\n" for cell in cells)))
    assert values(table)[name] == cells
    assert f"Column '{name}' is not read as numbers, because it contains codes" in note_text(table)


def test_classes_that_are_one_number_are_pointed_out_and_can_be_kept_apart(saved):
    source = saved("version,x\n" + "1.1,0.5\n1.10,1.5\n1.2,2.5\n" * 3)
    result = run(source, target="version")
    (note,) = [note for note in result.notes if "'1.1' and '1.10' are read as the same number" in note.text]
    apart = note.remedies[0].edit(result.recipe)
    assert counts(run(source, target="version", columns=apart.columns)) == {"1.1": 3, "1.10": 3, "1.2": 3}


@pytest.mark.parametrize(("separator", "cell", "chosen"), [(",", "1.125", ","), (";", "1,125", ".")])
def test_a_chosen_decimal_mark_that_the_separator_speaks_against_is_a_warning(saved, separator, cell, chosen):
    table = opened(saved(f"w{separator}y\n{cell}{separator}a\n{cell}{separator}b\n"), decimal=chosen)
    (note,) = table.columns["w"].notes
    assert note.level == "warning"
    assert f"{cell} is read as 1125" in note.text


def test_a_table_of_free_text_is_oversampled_by_whole_copies():
    result = run(FAULTS / "text-only.csv", step("random_over"))
    rows = exported(result, provenance=False)
    real = pd.read_csv(FAULTS / "text-only.csv")
    assert counts(result) == {"no": 32, "yes": 32}
    assert rows.drop_duplicates().to_numpy().tolist() == real.to_numpy().tolist()


def test_odd_parquet_types_give_a_result(balancer, tmp_path):
    balancer("run", FAULTS / "nested-date.parquet", "-o", tmp_path / "a.csv")
    assert len(pd.read_csv(tmp_path / "a.csv")) == len(opened(FAULTS / "nested-date.parquet"))
    split = ["--test-share", 0.2, "--group", "patient", "--test-output", tmp_path / "b.csv"]
    balancer("run", FAULTS / "uuid.parquet", "-o", tmp_path / "a.csv", *split)
    training, test = (set(pd.read_csv(tmp_path / name)["patient"]) for name in ("a.csv", "b.csv"))
    assert test
    assert training.isdisjoint(test)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt" or os.uname().sysname != "Linux", reason="only Linux allows such a name")
def test_a_report_on_a_file_whose_name_is_not_text(balancer, tmp_path, qapp):
    (source := tmp_path / os.fsdecode(b"m\xfc.csv")).write_bytes((FAULTS / "codes.csv").read_bytes())
    balancer("run", source, "-o", tmp_path / "o.xlsx", "--one-workbook", "--report", tmp_path / "r.html")
    assert "m?.csv" in (tmp_path / "r.html").read_text("utf-8")
