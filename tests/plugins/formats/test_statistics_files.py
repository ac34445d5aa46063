"""Tests reading and writing SPSS, Stata and SAS files."""

import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from balancer_gui.api import check_method
from tests.plugins.formats.conftest import REGIONS
from tests.support import built_ins, counts, run, step


def read(path):
    reader = pyreadstat.read_sav if path.suffix == ".sav" else pyreadstat.read_dta
    cells, about = reader(path, user_missing=True, output_format="dict")
    return {name: list(column) for name, column in cells.items()}, about


def test_codes_are_shown_by_their_labels_and_declared_ones_are_missing(survey):
    result = run(survey)
    cells = {name: column.base.values.to_pylist() for name, column in result.opened.columns.items()}
    assert cells["region"][:6] == ["North", "Süd", "Other (3)", "Other (4)", None, None]
    assert (cells["sex"][:3], cells["income"][-3:]) == (["Male", "Female", None], [None] * 3)
    assert counts(result) == {"Left": 6, "Stayed": 24}
    as_numbers = run(survey, columns={"region": {"kind": "number"}}).opened.columns["region"]
    assert as_numbers.base.values.to_pylist()[:5] == [1, 2, 3, 4, None]
    assert run(survey, step("min_max")).last.real.numbers["income"][0] == 0


@pytest.mark.parametrize("name", ["survey", "panel"])
def test_a_file_comes_back_whole(balancer, request, name):
    source = request.getfixturevalue(name)
    balancer("run", source, "-o", out := source.with_stem("out"))
    (cells, about), (cells_after, after) = read(source), read(out)
    assert cells_after == cells
    for field in ("column_names_to_labels", "variable_value_labels", "missing_ranges", "missing_user_values"):
        assert getattr(after, field) == getattr(about, field)
    assert (after.variable_measure, after.original_variable_types) == (
        about.variable_measure,
        about.original_variable_types,
    )


def test_new_rows_have_codes_and_copies_keep_the_missing_ones(balancer, survey):
    out, source = survey.with_stem("out"), pd.DataFrame(read(survey)[0]).drop(columns="day")
    balancer(
        "run", survey, "-o", out, "--step", "random_over", "--shuffle", "--step", "drop_columns", "column=day"
    )
    rows = pd.DataFrame(read(out)[0])
    assert rows["left"].value_counts().to_dict() == {0: 24, 1: 24}
    assert len(rows.merge(source)) == 48


def test_steps_keep_only_what_still_holds(balancer, survey):
    steps = [
        "--step",
        "fill_categories",
        "column=region",
        "--step",
        "min_max",
        "--merge",
        "sex",
        "Male",
        "Man",
    ]
    balancer("run", survey, "-o", out := survey.with_stem("out"), *steps)
    cells, about = read(out)
    assert 9 not in cells["region"]
    assert about.variable_value_labels["region"].items() >= REGIONS.items()
    assert set(cells["region"]) <= set(about.variable_value_labels["region"])
    assert about.column_names_to_labels["income"] == "Income a month"
    assert ("income" in about.missing_ranges, cells["income"][-3:]) == (False, [None] * 3)
    assert cells["sex"][:3] == ["Man", "F", "X"]


def test_a_real_value_never_becomes_declared_missing(balancer, tmp_path):
    frame = pd.DataFrame({"x": [-1.0, 1, 0, np.nan]})
    pyreadstat.write_sav(frame, source := tmp_path / "t.sav", missing_ranges={"x": [0]})
    ran = balancer("run", source, "-o", tmp_path / "o.sav", "--step", "fill_missing")
    assert "codes for missing" in ran.err
    assert pyreadstat.read_sav(tmp_path / "o.sav")[0]["x"].tolist() == [-1, 1, 0, 0]


def test_missing_codes_cross_between_the_packages(balancer, survey, panel, tmp_path):
    assert "is written as .a" in balancer("run", survey, "-o", tmp_path / "o.dta").err
    cells, about = read(tmp_path / "o.dta")
    assert (cells["region"][:6], cells["income"][-3:]) == ([1, 2, 3, 4, "a", None], ["b", "a", None])
    assert about.variable_value_labels["income"] == {"a": "-2", "b": "Refused"}
    assert cells["sex"][:3] == ["Male", "Female", ""]
    balancer("run", panel, "-o", tmp_path / "o.sav")
    assert read(tmp_path / "o.sav")[0]["trust"][:5] == [1, 2, 901, None, 903]
    assert pyreadstat.read_sav(tmp_path / "o.sav")[0]["trust"].isna().sum() == 12


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("sav", ["Monthly_fee_2", "Monthly_fee", "v2nd", "with_", "Şehir", "ŞEHIR_2", "v", "x" * 64, "big"]),
        ("dta", ["Monthly_fee_2", "Monthly_fee", "v2nd", "with_", "Şehir", "ŞEHIR", "v", "x" * 32, "big"]),
    ],
)
def test_forbidden_names_are_changed_with_a_note(balancer, tmp_path, ending, expected):
    names = ["Monthly fee", "Monthly_fee", "2nd", "with", "Şehir", "ŞEHIR", "%", "x" * 70]
    frame = pd.DataFrame(dict.fromkeys(names, (1.5, 2.5))).assign(big=[2**60 + 1, 3])
    frame.to_parquet(tmp_path / "t.parquet")
    ran = balancer("run", tmp_path / "t.parquet", "-o", out := tmp_path / f"o.{ending}")
    assert "does not allow" in ran.err
    cells, about = read(out)
    assert list(cells) == expected
    assert (about.column_labels[0], cells["big"][0]) == ("Monthly fee", str(2**60 + 1))


def test_sas_files_open(tmp_path):
    pyreadstat.write_sas7bdat(
        pd.DataFrame({"x": [1.5, np.nan], "town": ["a", ""]}), path := tmp_path / "t.sas7bdat"
    )
    columns = run(path).opened.columns.values()
    assert [column.base.values.to_pylist() for column in columns] == [[1.5, None], ["a", None]]


def test_a_file_opens_under_another_name_and_gzipped(survey):
    (packed := survey.with_name("t.csv.gz")).write_bytes(gzip.compress(survey.read_bytes()))
    assert (
        counts(run(packed))
        == counts(run(survey.rename(survey.with_name("t.dat"))))
        == {"Left": 6, "Stayed": 24}
    )


def test_damaged_and_locked_files_are_refused(balancer, survey, panel):
    for path in (survey, panel):
        path.write_bytes(path.read_bytes()[: 2 * path.stat().st_size // 3])
        assert "damaged or incomplete" in balancer("inspect", path, status=1).err
    survey.write_bytes(b"\x1c\0\0\0\0\0\0\0ENCRYPTEDSAV\x15" + bytes(100))
    assert "password" in balancer("inspect", survey, status=1).err


@pytest.mark.slow
@pytest.mark.parametrize("plugin", built_ins().formats, ids=lambda plugin: plugin.method.id)
def test_the_built_ins_pass_the_kit(plugin):
    check_method(plugin.method)


def test_a_file_that_crashes_the_library_is_refused(balancer, survey):
    data = bytearray(survey.read_bytes())
    data[183] = 0x7F  # The width of its first variable.
    survey.write_bytes(data)
    assert "The file is damaged" in balancer("inspect", survey, status=1).err


def test_durations_of_over_a_day_do_not_wrap(balancer, tmp_path):
    frame = pd.DataFrame({"stay": [3600.0, 108_600], "at": [60.0, 7200]})
    pyreadstat.write_sav(frame, source := tmp_path / "t.sav", variable_format=dict.fromkeys(frame, "TIME8"))
    balancer("run", source, "-o", tmp_path / "o.sav")
    after, about = pyreadstat.read_sav(tmp_path / "o.sav", disable_datetime_conversion=True)
    pd.testing.assert_frame_equal(after, frame)
    assert set(about.original_variable_types.values()) == {"TIME8"}


def test_ordinal_codes_follow_the_files_order_and_a_code_can_mean_missing(survey):
    result = run(survey, step("ordinal", ("region",)), columns={"region": {"missing": ["4"]}})
    assert result.last.columns["region"].base.values.to_pylist()[:4] == [0, 1, 2, None]


def test_a_recipe_reads_bare_codes_as_its_own_file_declared_them(balancer, survey, tmp_path):
    recipe, bare = tmp_path / "r.json", tmp_path / "bare.csv"
    balancer("run", survey, "-o", tmp_path / "a.csv", "--step", "min_max", "--save-recipe", recipe)
    pyreadstat.read_sav(survey, user_missing=True)[0].to_csv(bare, index=False)
    balancer("apply", recipe, bare, "-o", tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == (tmp_path / "a.csv").read_text()
