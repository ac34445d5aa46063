"""A step that keeps a column's units keeps it whole, and leaves the other cells as they came in."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from balancer_gui import Recipe
from balancer_gui.advice import advise
from balancer_gui.view_data.scatter.scene import SceneMaker, ViewSettings
from tests.support import built_ins, exported, real_table, run, step

pytestmark = pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")


@pytest.fixture
def visits():
    """Its median is 4.5, and its upper fence 13.5."""
    counts = [1, 1, 1, 3, 5, 6, 6, 6, 4, 40, 50, 2, 1, 1, 5, 6, None]
    labels = ["a"] * 8 + ["b"] * 3 + ["a"] * 6
    return pd.DataFrame({"visits": pd.array(counts, "Int64"), "x": np.arange(17) / 7, "label": labels})


@pytest.mark.parametrize("repair", ["fill_missing", "clip"])
def test_pregnancies_stay_whole(repair):
    rows = exported(run(real_table("pima.csv"), step(repair), step("smote")))
    new = rows.loc[rows["_origin"] == "synthetic"].iloc[:, 0]
    assert len(new) == 232
    assert (new % 1 == 0).all()


def test_new_rows_are_whole_and_within_the_fence(visits):
    rows = exported(run(visits, step("clip"), step("fill_missing"), step("smote", k=2)))
    real, new = (rows.loc[rows["_origin"] == origin, "visits"] for origin in ("real", "synthetic"))
    assert (real.max(), real.iloc[-1]) == (13.5, 4.5)
    assert (new % 1 == 0).all()
    assert new.max() == 13


def test_a_copy_of_a_repaired_row_is_still_a_copy(visits):
    rows = exported(run(visits, step("clip"), step("random_over")))
    new = rows[17:]
    assert set(new["_origin"]) == {"copy"}
    assert set(new["visits"]) == {4, 13.5}


def test_a_filled_flag_stays_a_flag(visits):
    table = visits.assign(flag=pd.array([0, 1] * 8 + [None], "Int64"))
    rows = exported(run(table, step("fill_missing", ("flag",), fill="constant"), step("smote", k=2)))
    assert set(rows["flag"]) == {0, 1}


def test_cells_that_were_not_missing_keep_their_type_and_digits(balancer, tmp_path):
    long = Decimal("1234567890123456.78")
    table = pa.table(
        {
            "f": pa.array([0.1, 0.2, None, 0.3], pa.float32()),
            "i": [1, 2, None, 3],
            "n": [5, 6, 7, 8],
            "d": pa.array([long, Decimal("1.10"), Decimal("2.20"), None], pa.decimal128(20, 2)),
            "huge": [2**60 + 1, 1, 2, None],
            "half": [2**60 + 1, 1, 2, None],
        }
    )
    pyarrow.parquet.write_table(table, source := tmp_path / "t.parquet")
    columns = [f"column={name}" for name in table.column_names[:-1]]
    steps = [
        "--step",
        "fill_missing",
        *columns,
        "--step",
        "fill_missing",
        "fill=constant",
        "value=0.5",
        "column=half",
    ]
    for name in ("out.parquet", "out.csv"):
        balancer(
            "run", source, "-o", tmp_path / name, "--no-target", *steps, "--save-recipe", tmp_path / "r.json"
        )
    written = pyarrow.parquet.read_table(tmp_path / "out.parquet")
    assert written.schema.types[:-1] == table.schema.types[:-1]
    assert written["d"].to_pylist() == [long, Decimal("1.10"), Decimal("2.20"), Decimal("2.20")]
    assert written["half"].to_pylist() == [2**60 + 1, 1, 2, Decimal("0.5")]
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith(f"0.1,1,5,{long},{2**60 + 1},")
    balancer("apply", tmp_path / "r.json", source, "-o", tmp_path / "applied.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "applied.parquet").equals(written)


@pytest.mark.parametrize(("options", "dtype"), [({}, "float64"), ({"reach": 1}, "int64")])
def test_every_partition_of_a_frame_comes_back_in_one_type(visits, options, dtype):
    frame = visits.dropna().astype({"visits": "int64"})
    steps = [{"method": "clip", "options": options, "columns": ["visits"]}]
    recipe = Recipe({"format_version": 1, "steps": steps}).run(frame).recipe
    assert {str(recipe.apply(part)["visits"].dtype) for part in (frame[:0], frame[:3], frame)} == {dtype}


def test_a_repair_keeps_the_plots_axes(visits):
    scene = SceneMaker().make(run(visits, step("fill_missing")), ViewSettings(axes=("visits", "x")))
    before, after = scene.pictures
    assert [axis.units for axis in before.axes] == [axis.units for axis in after.axes]
    assert not scene.equal_scales


def test_after_a_scaler_advice_offers_to_balance_first(visits):
    result = run(visits, step("min_max"), step("smote", k=2))
    (note,) = [advice.note for advice in advise(result, built_ins()) if advice.note.kind == "wholeness_lost"]
    assert note.columns == ("visits",)
    mended = note.remedies[0].edit(result.recipe)
    assert [each.method for each in mended.steps] == ["smote", "min_max"]
    for steps in (mended.steps, (step("min_max"), step("random_over"))):
        assert "wholeness_lost" not in [
            advice.note.kind for advice in advise(run(visits, *steps), built_ins())
        ]


def test_a_filled_categorical_comes_back_as_numbers():
    frame = pd.DataFrame({"n": pd.Categorical([1, 9, None], ordered=True)})
    steps = [{"method": "fill_missing", "columns": ["n"]}]
    filled = Recipe({"format_version": 1, "steps": steps}).run(frame).recipe.apply(frame)["n"]
    assert filled.sort_values().tolist() == [1, 5, 9]
