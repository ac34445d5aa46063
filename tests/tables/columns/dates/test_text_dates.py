"""What a preparer gets when it asks a column for its dates, or for its numbers before any repair."""

import json
import locale
from functools import partial

import pandas as pd
import pyarrow as pa
import pytest

from balancer_gui import Recipe
from balancer_gui.tables.columns.dates.text_dates import DayMonthOrder, TextDates
from tests.tables.opening import small_parts

PLUGIN = '''
import pyarrow as pa

from balancer_gui.api import Edit, NewColumn, Preparer, hookimpl


class Stamp(Preparer):
    """Writes a column's dates out."""

    id = "stamp"
    title = "Stamp"

    def transform(self, batch, state, context):
        return Edit(add=[NewColumn("stamp", batch.columns[0].dates.cast(pa.string()), kind="text")])


class Before(Preparer):
    """Copies a column as it was before any repair."""

    id = "before"
    title = "Before"

    def transform(self, batch, state, context):
        return Edit(add=[NewColumn("before", batch.columns[0].unrepaired)])


@hookimpl
def balancer_preparers():
    return [Stamp, Before]
'''


@pytest.fixture(autouse=True)
def plugin(plugin_folder):
    (plugin_folder / "stamps.py").write_text(PLUGIN)


def write(path, cells):
    rows = pd.RangeIndex(len(cells))
    pd.DataFrame({"d": cells, "x": rows / 4, "y": rows % 2}).to_csv(path, index=False)
    return path


def stamps(path):
    return pd.to_datetime(pd.read_csv(path)["stamp"]).tolist()


@pytest.fixture
def stamp(balancer, tmp_path):
    def run(cells, *flags, status=0):
        source = write(tmp_path / "t.csv", cells)
        recipe = tmp_path / "r.json"
        command = ["run", source, "-o", tmp_path / "o.csv", "--header-row", 1, "--save-recipe", recipe]
        ran = balancer(*command, *flags, "--step", "stamp", "column=d", status=status)
        return ran.err if status else stamps(tmp_path / "o.csv")

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y/%m/%d", "%d.%m.%y", "%m/%d/%Y", "%d-%m-%Y %H:%M", "%d/%m/%y", "%Y-%m", "%d-%b-%y", "%B %Y"),
        *("%b %d, %Y, %I:%M %p", "%Y-%m-%dT%H:%M:%S.%fZ"),
    ],
)
def test_spellings_are_read_as_pandas_reads_them(stamp, spelling, request):
    request.addfinalizer(partial(locale.setlocale, locale.LC_TIME, locale.setlocale(locale.LC_TIME)))
    locale.setlocale(locale.LC_TIME, "C")  # pandas spells months by the locale.
    moments = ["2020-01-02 00:05:06.25", "1999-12-31 12:30:00.0", "2024-02-29 23:59:59.5"]
    cells = list(pd.to_datetime(moments).strftime(spelling))
    assert stamp([*cells, "NA", None]) == [*pd.to_datetime(cells, format=spelling), pd.NaT, pd.NaT]


def test_month_names_in_other_languages(stamp):
    cells = ["1 Şubat 2020", "1. März 2020", "1 juil. 2020", "1 KASIM 2020", "1 dic 2020"]
    assert [day.month for day in stamp(cells)] == [2, 3, 7, 11, 12]


@pytest.mark.parametrize(
    ("cells", "flags", "message"),
    [
        (
            "01/02/2020 03/04/2020",
            [],
            "Choose which comes first. [--dates d=day-first or --dates d=month-first]",
        ),
        ("20-01-15 21-03-04", [], "could have the day or the month first"),
        ("13/01/2020 31/02/2020", [], "contains '31/02/2020', which is not a valid date"),
        ("2020-01-01T25:00 2020-01-02T10:00", [], "contains '2020-01-01T25:00'"),
        ("Jan-20 Feb-20", [], "[--missing d=Jan-20]"),
        ("13/01/2020 01/13/2020", [], "such as '13/01/2020', with month-first dates, such as '01/13/2020'"),
        ("01/02/2020 13/01/2020", ["--dates", "d=month-first"], "month first, but it contains '13/01/2020'"),
    ],
)
def test_what_has_no_sure_reading_is_refused(stamp, cells, flags, message):
    assert message in stamp(cells.split(), *flags, status=1)


def test_the_flag_settles_the_order(stamp):
    assert stamp(["01/02/2020", "03/04/2020"], "--dates", "d=month-first")[0] == pd.Timestamp("2020-01-02")


def test_one_cell_settles_it_for_held_out_rows_and_later_files(stamp, balancer, tmp_path):
    held_out = ["--test-share", 0.5, "--test-output", tmp_path / "test.csv", "--step", "min_max"]
    stamp(["13/02/2020", *["01/02/2020"] * 9], *held_out)
    assert {day.month for name in ("o.csv", "test.csv") for day in stamps(tmp_path / name)} == {2}
    later = write(tmp_path / "later.csv", ["01/03/2020", "02/03/2020"])
    balancer("apply", tmp_path / "r.json", later, "-o", tmp_path / "a.csv")
    assert [day.month for day in stamps(tmp_path / "a.csv")] == [3, 3]
    applied = Recipe.load(tmp_path / "r.json").apply(pd.read_csv(later))
    assert applied["stamp"].tolist() == ["2020-03-01", "2020-03-02"]


def test_the_parts_of_a_streamed_file_are_read_one_way(stamp, balancer, tmp_path, monkeypatch):
    stamp(["2020-01-02", "2020-01-03"])
    assert "dates" not in json.loads((tmp_path / "r.json").read_text())["found"]["d"]
    later = write(tmp_path / "later.csv", [*["01/03/2020"] * 500, "13/03/2020"])
    small_parts(monkeypatch, 2000)
    balancer("apply", tmp_path / "r.json", later, "-o", tmp_path / "a.csv")
    assert {day.month for day in stamps(tmp_path / "a.csv")} == {3}


def test_a_date_that_means_missing_is_found_in_a_typed_column_too(stamp, tmp_path):
    assert stamp(["31/12/1999", "13/01/2020"], "--missing", "d=31/12/1999")[0] is pd.NaT
    frame = pd.DataFrame({"d": pd.to_datetime(["1999-12-31", "2020-01-13"])})
    assert Recipe.load(tmp_path / "r.json").apply(frame)["d"].isna().tolist() == [True, False]


def test_a_filled_column_still_knows_its_missing_values():
    frame = pd.DataFrame({"x": [1.5, None, 3.5, 4.5, 5.5, 6.5], "y": list("aaaabb")})
    steps = [{"method": "fill_missing"}, {"method": "random_over"}, {"method": "before", "columns": ["x"]}]
    rows = Recipe({"format_version": 2, "target": "y", "steps": steps}).run(frame).rows
    pd.testing.assert_series_equal(rows["before"], frame["x"].reindex(range(8)), check_names=False)


def test_an_export_reads_dates_in_the_chosen_order(balancer, tmp_path):
    (tmp_path / "in.csv").write_text("day,x\n01.02.2020,1.5\n03.04.2020,2.5\n")
    balancer("run", tmp_path / "in.csv", "-o", tmp_path / "out.parquet", "--dates", "day=month-first")
    assert list(map(str, pd.read_parquet(tmp_path / "out.parquet")["day"])) == ["2020-01-02", "2020-03-04"]


@pytest.mark.parametrize(
    "odd",
    [
        *(None, "", "2024-02-30", "0000-01-01", "2024-03", "20240301", "2024-03-01 09", "2024-03-01T09:05"),
        *("2024-03-01 24:00", "2024-03-01 09:05:60", "2024-03-01 09:05:07.25", "2024-03-01 09:05:07.1234567"),
        *(
            "2024-03-01 09:05Z",
            "2024-03-01 09:05:07+03:00",
            "2024-03-01 09:05:07.",
            "9999-12-31",
            " 2024-03-01",
        ),
    ],
)
@pytest.mark.parametrize("usual", ["2024-01-31", "2024-01-31 10:00:00"])
def test_the_fast_path_for_iso_dates_reads_as_the_plain_one(usual, odd):
    cells = pa.array([usual, odd, None], pa.large_string())
    fast, plain = (TextDates(cells, DayMonthOrder("day", None, lambda: [cells])) for _ in range(2))
    plain._iso_dates = None
    for part in (cells, cells[:1], cells[1:]):
        assert fast.of(part, "day", strict=False).equals(plain.of(part, "day", strict=False))
        assert fast.offsets(part, "day") == plain.offsets(part, "day")
