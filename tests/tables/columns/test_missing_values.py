"""A value that means missing, from the flag to every way of applying a recipe."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Recipe
from tests.tables.opening import small_parts


@pytest.fixture
def convert(balancer, tmp_path):
    """Column x after `run`, as a list with None for a missing value, and what was printed."""

    def run(cells, *flags, separator=",", name="x"):
        rows = [(name, "y"), *((cell, "ab"[at % 2]) for at, cell in enumerate(cells))]
        (tmp_path / "t.csv").write_text("".join(f"{separator.join(row)}\n" for row in rows), "utf-8")
        printed = balancer(
            "run", tmp_path / "t.csv", "-o", tmp_path / "o.parquet", "--header-row", 1, *flags
        ).err
        return listed(pd.read_parquet(tmp_path / "o.parquet")[name]), printed

    return run


def listed(series):
    return [None if pd.isna(value) else value for value in series]


def recipe_for(frame, missing, *steps, **others):
    columns = {name: {"missing": values} for name, values in missing.items()}
    return Recipe({"format_version": 2, "columns": columns, "steps": steps, **others}).run(frame)


@pytest.mark.parametrize(
    ("cells", "value", "expected"),
    [
        ("0 0.0 -0 5 7", "0", [None, None, None, 5, 7]),
        ("0,0 1,234 2,500", "0", [None, 1.234, 2.5]),
        ("99,9 1,5 99,90", "99.9", [None, 1.5, None]),
        ("99,9 1,5 99,90", "99,9", [None, 1.5, None]),
        ("inf 1.5 -inf Infinity", "inf", [None, 1.5, -np.inf, None]),
        ("refused refused refused 4 5", "refused", [None, None, None, 4, 5]),
        ("5% 6% 7%", "5", [None, 0.06, 0.07]),
        ("5% 6% 7%", "0.05", [None, 0.06, 0.07]),
        ("$5 $6 $5.00", "5", [None, 6, None]),
        ("007 7 007 7", "7", ["007", None, "007", None]),
        ("a=b c a=b c", "a=b", [None, "c", None, "c"]),
        ("TRUE FALSE TRUE", "false", ["TRUE", None, "TRUE"]),
    ],
)
def test_a_value_matches_however_it_is_spelled(convert, cells, value, expected):
    values, printed = convert(cells.split(), "--missing", f"x={value}", separator=";")
    assert values == expected
    assert f"is treated as missing in {expected.count(None)} cell" in printed


def test_a_merged_label_and_a_name_with_an_equals_sign(convert):
    flags = ["--merge", "a=b", "dunno", "other", "--missing", "a=b=other"]
    assert convert(["u", "dunno", "other", "u"], *flags, name="a=b")[0] == ["u", None, None, "u"]


def test_a_value_that_matches_nothing_is_a_warning_only_in_run(convert, balancer, tmp_path):
    _, printed = convert(["1", "2", "3"], "--missing", "x=9", "--save-recipe", tmp_path / "r.json")
    assert "does not contain '9', which you chose to treat as missing" in printed
    applied = balancer("apply", tmp_path / "r.json", tmp_path / "t.csv", "-o", tmp_path / "a.csv")
    assert "missing" not in applied.err.rsplit("Wrote")[0]
    assert "COLUMN=VALUE" in balancer("inspect", tmp_path / "t.csv", "--missing", "x", status=1).err


def test_a_percentage_that_matches_both_ways_is_pointed_out(convert):
    values, printed = convert(["1%", "100%", "7%"], "--missing", "x=1")
    assert (values, "type it with its percent sign" in printed) == ([None, None, 0.07], True)


@pytest.mark.parametrize(
    "suffix", ["parquet", *(pytest.param(other, marks=pytest.mark.slow) for other in ("xlsx", "arff"))]
)
def test_typed_files(balancer, tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "n": [0, 4, 5, 0],
            "f": np.array([99.9, 1.5, 2.5, 3.5], "float32" if suffix == "parquet" else "float64"),
            "day": pd.to_datetime(["1900-06-01", "2020-01-02", "2020-01-03", "2020-01-04"]),
            "ok": [True, False, True, True],
            "label": ["a", "b", "other", "a"],
        }
    )
    frame.to_parquet(tmp_path / "s.parquet")
    balancer("run", tmp_path / "s.parquet", "-o", tmp_path / f"t.{suffix}")
    pairs = ["n=0.0", "f=99.9", "day=1900-06-01", "ok=False", "label=other"]
    flags = [word for pair in pairs for word in ("--missing", pair)]
    found = json.loads(balancer("inspect", tmp_path / f"t.{suffix}", "--json", *flags).out)
    assert [column["missing"] for column in found["columns"]] == [2, 1, 1, 1, 1]
    assert found["classes"] == {"a": 2, "b": 1}


def test_the_fast_path_gives_what_the_plain_one_does(balancer, tmp_path, monkeypatch):
    rows = [f"{n % 7}.5,{'-9.5' if n % 5 == 0 else n % 9},{'ab'[n % 2]}\n" for n in range(600)]
    (tmp_path / "t.csv").write_text("x,n,y\n" + "".join(rows))
    command = [
        "run",
        tmp_path / "t.csv",
        "-o",
        tmp_path / "o.csv",
        "--missing",
        "x=0.50",
        "--missing",
        "n=-9.5",
    ]
    plain = balancer(*command).err, (tmp_path / "o.csv").read_text()
    monkeypatch.setattr("balancer_gui.tables.reading.delimited.csv_fast_path.END_BYTES", 256)
    assert (balancer(*command).err, (tmp_path / "o.csv").read_text()) == plain


@pytest.fixture
def frame():
    """The values that mean missing are all in the last ten rows."""
    late = np.arange(40) >= 30
    return pd.DataFrame(
        {
            "n": np.where(late, 0, np.arange(40) + 1),
            "filled": np.where(late, -1, np.arange(40)),
            "worded": np.where(late, "refused", np.arange(40).astype(str)),
            "mixed": pd.Series([*range(30), *["refused"] * 10], dtype=object),
            "ok": ~late,
            "town": np.where(late, "unknown", ["Van", "7"] * 20),
            "kind": pd.Categorical(np.where(late, "?", ["u", "v"] * 20)),
            "label": np.where(late, "?", ["0", "1"] * 20),
        }
    )


MISSING = {"n": ["0"], "filled": ["-1"], "worded": ["refused"], "mixed": ["refused"], "ok": ["false"]}
MISSING |= {"town": ["unknown"], "kind": ["?"], "label": ["?"]}
STEPS = [{"method": "fill_missing", "columns": ["filled"]}, {"method": "one_hot", "columns": ["town"]}]


@pytest.mark.filterwarnings("ignore:Fill missing")
def test_any_rows_come_back_in_the_same_types(frame):
    run = recipe_for(frame, MISSING, *STEPS, target="label")
    whole = run.recipe.apply(frame)
    assert listed(whole["n"]) == listed(frame["n"].replace(0, None))
    assert listed(whole["worded"]) == listed(pd.to_numeric(frame["worded"], errors="coerce"))
    assert whole["filled"][30:].eq(frame["filled"][:30].median()).all()
    assert {name: listed(whole[name]) for name in whole} == {n: listed(run.rows[n]) for n in run.rows}
    for rows in (slice(0), slice(1, 2), slice(10), slice(25, 35), slice(30, 40)):
        pd.testing.assert_frame_equal(run.recipe.apply(frame[rows]), whole[rows])


@pytest.mark.slow
def test_on_dask(frame):
    import dask.dataframe

    frame = frame.drop(columns="mixed")
    recipe = recipe_for(frame, {n: MISSING[n] for n in frame}, *STEPS, target="label").recipe
    with warnings.catch_warnings(action="ignore"):
        table = dask.dataframe.from_pandas(frame, npartitions=4)
        meta = recipe.apply(table.head(0))
        applied = table.map_partitions(recipe.apply, meta=meta).compute(scheduler="sync")
        pd.testing.assert_frame_equal(applied, recipe.apply(table.compute(scheduler="sync")))
    assert applied.dtypes.equals(meta.dtypes)


def test_a_streamed_file_gives_the_same_cells_and_notes(balancer, tmp_path, monkeypatch):
    at = np.arange(1500)
    frame = pd.DataFrame({"late": np.where(at > 1400, 0, at + 5), "x": at % 10, "y": at % 2})
    frame.to_csv(source := tmp_path / "t.csv", index=False)
    flags = ["--missing", "late=0", "--missing", "x=9", "--step", "min_max", "column=x"]
    balancer("run", source, "-o", tmp_path / "o.csv", "--save-recipe", tmp_path / "r.json", *flags)
    command = ["apply", tmp_path / "r.json", source, "-o", tmp_path / "a.csv"]
    whole = balancer(*command).err
    small_parts(monkeypatch, 2000)
    monkeypatch.setattr("balancer_gui.tables.reading.sections.COLUMN_BYTES", 4000)
    assert balancer(*command).err == whole
    assert "in 150 cells" in whole
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "o.csv").read_text()


def test_the_inverse_takes_no_value_for_missing(balancer, tmp_path):
    frame = pd.DataFrame({"x": [0, 10, 20, 30]})
    recipe = recipe_for(frame, {"x": ["0"]}, {"method": "min_max"}, guess_target=False).recipe
    assert listed(recipe.apply(recipe.apply(frame), inverse=True)["x"]) == [None, 10, 20, 30]
    recipe.save(tmp_path / "r.json")
    pd.DataFrame({"x": [np.nan, np.nan]}).to_parquet(tmp_path / "t.parquet")
    balancer("apply", tmp_path / "r.json", tmp_path / "t.parquet", "-o", tmp_path / "o.parquet", "--inverse")
    assert pd.read_parquet(tmp_path / "o.parquet")["x"].dtype == "float64"


def test_apply_names_the_columns_that_differ_from_the_recipes(balancer, tmp_path):
    frame = pd.DataFrame({"a": [0, 2, 5, 3], "b": [1.5, 2, 3, 4], "c": [4.5, 3, 2, 1]})
    steps = {"method": "drop_columns", "columns": ["c"]}
    recipe_for(frame, {"a": ["0"]}, steps, guess_target=False).recipe.save(tmp_path / "r.json")
    (tmp_path / "t.csv").write_text("new,a\n7,0\n8,1\n")
    printed = balancer("apply", tmp_path / "r.json", tmp_path / "t.csv", "-o", tmp_path / "o.csv").err
    assert "Column 'new' was not in the training table" in printed
    assert "does not have the feature 'b' from" in printed
    assert (tmp_path / "o.csv").read_text() == "a,new\n,7\n1,8\n"
