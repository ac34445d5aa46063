"""Reading, formulas, splitting and export agree on what a date is."""

from datetime import UTC, date, datetime
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from python_calamine import CalamineWorkbook

from tests.ordinary.files import frame, write_lines, write_workbook
from tests.tables.opening import small_parts


def sheet_column(name, at=0):
    sheet = CalamineWorkbook.from_path(name).get_sheet_by_index(0, load_merged_cells=False)
    return [row[at] for row in sheet.to_python()[1:]]


def computing(formula):
    return "--step", "compute", "name=new", f"formula={formula}"


def test_turkish_month_names_are_exported_as_dates(command):
    command("run month-names.csv -o out.parquet")
    command("run month-names.csv -o out.xlsx")
    dates = pq.read_table("out.parquet")["tarih"].to_pylist()
    assert dates[:3] == [date(2020, 3, 15), date(2020, 3, 26), date(2020, 4, 6)]
    assert sheet_column("out.xlsx") == dates


@pytest.mark.parametrize(
    ("spelled", "meant"),
    [
        ("15. März 2020", date(2020, 3, 15)),
        ("1er août 2021", date(2021, 8, 1)),
        ("15 de marzo de 2020", date(2020, 3, 15)),
        ("Sunday, March 15th, 2020", date(2020, 3, 15)),
        ("15 ŞUBAT 2020 Cumartesi", date(2020, 2, 15)),
        ("15MAR2020", date(2020, 3, 15)),
        ("Aralık 2020", date(2020, 12, 1)),
        ("31/01/20", date(2020, 1, 31)),
        ("31.12.9999", date(9999, 12, 31)),
        ("0001-01-01", date(1, 1, 1)),
        ("15.03.2020 2:30 ÖS", datetime(2020, 3, 15, 14, 30)),
        ("2020-03-15T14:30:00.25", datetime(2020, 3, 15, 14, 30, 0, 250_000)),
        ("2020-03-15T14:30:00+03:00", datetime(2020, 3, 15, 11, 30, tzinfo=UTC)),
    ],
)
def test_what_a_formula_reads_as_a_date_is_exported_as_one(command, inspected, spelled, meant):
    frame(day=[spelled, "n/a"]).to_csv("t.csv", index=False)
    assert inspected("t.csv")["kinds"]["day"] == "date"
    command("run t.csv -o out.parquet", *computing("YEAR([day])*100+MONTH([day])"))
    out = pq.read_table("out.parquet")
    assert out["day"].to_pylist()[:2] == [meant, None]
    assert out["new"][0].as_py() == meant.year * 100 + meant.month


def test_dates_in_several_time_zones_keep_their_spelling(command):
    cells = ["2020-03-15T14:30:00+01:00", "2020-07-15T14:30:00+02:00"]
    frame(day=cells).to_csv("t.csv", index=False)
    assert "the time zones differ" in command("run t.csv -o out.parquet").err
    assert pq.read_table("out.parquet")["day"].to_pylist()[:2] == cells


def test_a_file_in_parts_gets_one_type_of_date(command, monkeypatch):
    frame(300, day=["5 Mai 2020"] * 299 + ["6 Mai 2020 10:15"]).to_csv("t.csv", index=False)
    command("run t.csv -o whole.parquet --step min_max --save-recipe r.json")
    small_parts(monkeypatch, 1000)
    command("apply r.json t.csv -o parts.parquet")
    days = pq.read_table("parts.parquet")["day"]
    assert days.equals(pq.read_table("whole.parquet")["day"])
    assert days.to_pylist()[-2:] == [datetime(2020, 5, 5), datetime(2020, 5, 6, 10, 15)]


def test_far_dates_in_old_parquet_timestamps_stay_as_they_are(exported):
    assert "9999-12-31" in {cell[:10] for cell in exported("far-dates.parquet")["valid_to"]}
    moments = [datetime(1500, 6, 1), datetime(2400, 1, 1, 8, 30)]
    pq.write_table(
        pa.table({"at": moments, "x": [1.5, 2.5]}), "t.parquet", use_deprecated_int96_timestamps=True
    )
    assert exported("t.parquet")["at"].tolist() == ["1500-06-01 00:00:00", "2400-01-01 08:30:00"]


def test_workbook_dates_before_1900_are_those_dates(exported):
    built = exported("far-dates.xlsx")["built"]
    assert [day for day in built if day < "1900"] == ["1887-06-12", "1895-11-02"]
    rows = [["born", "change"], [366, -1.5], [-36_524.25, -2.5], [731, 3.5]]
    write_workbook("t.xlsx", rows, {0: "dd.mm.yyyy hh:mm"}, date_1904=True)
    out = exported("t.xlsx")
    assert out["born"].tolist() == ["1905-01-01", "1803-12-31 18:00:00", "1906-01-01"]
    assert out["change"].tolist() == [-1.5, -2.5, 3.5]


def test_far_dates_do_not_turn_an_exported_column_into_text(command, exported):
    command("run far-dates.csv -o out.xlsx")
    cells = sheet_column("out.xlsx")
    assert (set(map(type, cells)), cells.count(date(9999, 12, 31))) == ({date}, 3)
    write_lines("t.csv", "day;x", "04.03.1887;1,5", "31.12.9999;2,5", "15.01.2020;3,5")
    assert (
        "1 date in column 'day' is written as text, because Excel cannot store dates before March 1900"
        in command("run t.csv -o out.xlsx").err
    )
    assert sheet_column("out.xlsx") == ["1887-03-04", date(9999, 12, 31), date(2020, 1, 15)]
    assert exported("out.xlsx", *computing("YEAR([day])"))["new"].tolist() == [1887, 9999, 2020]


def test_numbers_that_are_dates_are_not_interpolated(exported, inspected):
    kinds = inspected("number-dates.csv")["kinds"]
    assert (kinds["signup_date"], kinds["last_login"]) == ("date", "date")
    assert list(exported("number-dates.csv --step smote")) == ["spent", "churn"]
    out = exported("number-dates.csv", *computing("DAYS([last_login],[signup_date])"))
    assert out.loc[0].tolist() == [20210112, 1681905684, 38.7, "no", 827]  # 12 January 2021 to 19 April 2023.


@pytest.mark.parametrize(
    ("name", "first", "step", "meant"),
    [
        ("başvuru", 20190305, 1, date(2019, 3, 5)),
        ("createdAt", 1_600_000_000_000, 86_400_000, datetime(2020, 9, 13, 12, 26, 40)),
        ("Bestelldatum", 43_831, 7, date(2020, 1, 1)),
        ("işlem tarihi", 202001, 1, date(2020, 1, 1)),
        ("stamp", 20200131235900, 1, datetime(2020, 1, 31, 23, 59)),
    ],
)
def test_parquet_integers_can_be_dates(command, name, first, step, meant):
    frame(**{name: [first + step * at for at in range(12)]}).to_parquet("t.parquet")
    assert "contains dates written as numbers" in command("run t.parquet -o out.parquet").err
    assert pq.read_table("out.parquet")[name][0].as_py() == meant


def test_amounts_and_ids_of_the_same_size_are_no_dates(inspected):
    frame(
        salary=[43_831, 51_200, 38_950],
        balance_at_due_date=[12_639, 54_283],
        volume_day=[2 * 10**8, 3 * 10**9],
        sales_to_date=[43_831, 51_200, 38_950],
        revenue=[20_190_305, 20_774_411, 19_998_877, 20_101_010, 20_505_050],
        student_no=[20210101 + at for at in range(20)],
        visto=[1_600_000_000 + 977 * at for at in range(9)],
    ).to_csv("t.csv", index=False)
    found = inspected("t.csv")
    assert "date" not in found["kinds"].values()
    assert {found["roles"][name] for name in ("salary", "balance_at_due_date", "revenue", "visto")} == {
        "feature"
    }
    assert "could be dates (Unix timestamps). [Read as dates: --kind visto=date]" in " ".join(found["notes"])


def test_a_recipe_that_used_such_numbers_as_numbers_still_does(command):
    command(
        "run number-dates.csv -o o.csv --kind signup_date=integer --step min_max column=spent --save-recipe "
        "r.json"
    )
    recipe = Path("r.json").read_text("utf-8")
    assert '"kind": "integer"' in recipe
    command("apply r.json number-dates.csv -o out.parquet")
    assert pq.read_table("out.parquet")["signup_date"][0].as_py() == 20210112


def test_the_latest_number_dates_are_the_test_rows(command):
    command("run number-dates.csv -o a.csv --test-share 0.25 --test-output b.csv --order-by signup_date")
    assert pd.read_csv("a.csv")["signup_date"].max() < pd.read_csv("b.csv")["signup_date"].min()


@pytest.mark.parametrize("name", ["period-dates.dta", "period-dates.sav"])
def test_months_and_quarters_of_statistics_packages_are_dates(exported, name):
    out = exported(name, *computing("YEAR([month])*100+MONTH([quarter])"))
    assert out.loc[0, ["month", "quarter", "new"]].tolist() == ["2020-01-01", "2020-01-01", 202001]
    assert name.endswith("sav") or out["visit"][0] == "2020-01-15"


def test_other_stata_periods_are_dates_and_go_back_as_they_were(command, exported):
    formats = {
        "week": "%tw",
        "half": "%th",
        "month": "%-tmMon_CCYY",
        "at": "%tcDDmonCCYY_HH:MM",
        "clock": "%tcHH:MM",
    }
    numbers = {
        "week": [3121.0, None],
        "half": [121.0, -1],
        "month": [-1.0, 731],
        "at": [9e7, 0],
        "clock": [9e6, 0],
    }
    pyreadstat.write_dta(pd.DataFrame(numbers), "t.dta", variable_format=formats)
    first = ["2020-01-08", "2020-07-01", "1959-12-01", "1960-01-02 01:00:00", "02:30:00"]
    assert exported("t.dta").loc[0].tolist() == first
    command("run t.dta -o out.dta")
    back, about = pyreadstat.read_dta("out.dta", disable_datetime_conversion=True)
    assert about.original_variable_types == formats
    pd.testing.assert_frame_equal(back, pd.DataFrame(numbers), check_dtype=False)
    command("run t.dta -o out.sav")
    assert pyreadstat.read_sav("out.sav")[0]["half"].tolist() == [date(2020, 7, 1), date(1959, 7, 1)]


def test_one_date_out_of_range_is_a_missing_value_with_a_note(exported):
    out = exported("one-bad-date.sav")
    assert (len(out), out["admitted"].count(), out["admitted"][0]) == (40, 39, "2019-02-03")
    assert "1 date in column 'admitted' is outside the years 1 to 9999" in out.attrs["said"]
    pyreadstat.write_dta(frame(seen=[21_929.0, 9e6, -9e6]), "t.dta", variable_format={"seen": "%td"})
    out = exported("t.dta")
    assert out["seen"].dropna().tolist() == ["2020-01-15"] * 14
    assert "The first is in row 2" in out.attrs["said"]


def test_placeholders_and_fractions_do_not_hide_number_dates(exported, inspected):
    days = [-1, 99999999, *range(20200101, 20200111)]
    frame(
        start=days,
        last_login=[1_578_182_400.25 + 86_400 * at for at in range(9)],
        dmy_date=[31012020, 1022020],
    ).to_csv("t.csv", index=False)
    assert list(inspected("t.csv")["roles"].values())[:3] == ["carried"] * 3
    assert exported("t.csv", *computing("DAY([start])"))["new"][:3].fillna(0).tolist() == [0, 0, 1]


def test_a_day_count_that_may_be_sass_is_carried_but_not_converted(command, inspected):
    frame(sale_date=[16_695, 16_880, 17_300]).to_csv("t.csv", index=False)
    assert inspected("t.csv")["roles"]["sale_date"] == "carried"
    command("run t.csv -o out.parquet")
    assert pq.read_table("out.parquet")["sale_date"][0].as_py() == 16_695


def test_a_recipe_that_took_period_dates_as_numbers_asks(command):
    frame(month=[720, 721, 735]).to_csv("t.csv", index=False)
    command("run t.csv -o out.csv --save-recipe r.json")
    pyreadstat.write_dta(pd.read_csv("t.csv"), "t.dta", variable_format={"month": "%tm"})
    assert "--kind month=date" in command("run t.dta --recipe r.json -o out.csv", status=1).err
