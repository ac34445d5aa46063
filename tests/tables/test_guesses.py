"""Guesses about numbers, IDs and targets, and what is offered where they may be wrong."""

import os
import random

import pandas as pd
import pytest

from balancer_gui.tables.reading import read_file
from balancer_gui.tables.settings import Reading, TableSettings
from balancer_gui.tables.table import TableMaker
from tests.support import FAULTS, counts, exported, run, step
from tests.tables.opening import note_of, opened, saved_lines, values


def remedied(path, kind):
    settings = note_of(opened(path), kind).remedies[0].edit(TableSettings())
    return TableMaker(read_file(path, Reading())).make(settings)


def test_conflicting_signs_of_the_decimal_mark_are_asked_about():
    assert note_of(opened(FAULTS / "two-marks.csv"), "decimal_mark_unsettled").blocks


def test_two_spellings_of_a_number_are_kept_apart_or_can_be(tmp_path):
    codes = values(opened(FAULTS / "icd.csv"))["icd"]
    path = saved_lines(tmp_path, (FAULTS / "icd.csv").read_text().replace("icd", "item"))
    assert values(remedied(path, "spellings_joined"))["item"] == codes
    assert codes[:4] == ["250.0", "250.00", "250.1", "250.10"]


def test_labels_keep_their_plus_and_numbers_stay_whole(tmp_path):
    assert values(opened(FAULTS / "plus-one-labels.csv"))["label"][:2] == ["+1", "-1"]
    assert repr(values(opened(saved_lines(tmp_path, "change", "+5", "-12", "+7")))["change"]) == "[5, -12, 7]"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["88,47-", "26,36"], [-88.47, 26.36]),
        (["1.234,50 €-", "2,00 €"], [-1234.5, 2]),
        (["２９．８５", "３０"], [29.85, 30]),
        (["2-", "3", "3-"], ["2-", "3", "3-"]),
        (["٢٩", "31"], [29, 31]),
    ],
)
def test_spellings_that_are_numbers_at_once(tmp_path, cells, expected):
    assert values(opened(saved_lines(tmp_path, "x;y", *(f"{cell};a" for cell in cells))))["x"] == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Rs88470", "Rs 500", "-Rs3"], [88470, 500, -3]),
        (["Rs. 1,500.50", "Rs. 2.25"], [1500.5, 2.25]),
        (["R$ 5,50", "R$ 7,25"], [5.5, 7.25]),
        (["5 kg", "7 kg", "500 g"], [5, 7, None]),
        (["5K", "7K", "500"], [None, None, 500]),
    ],
)
def test_units_go_once_the_column_is_made_a_number(tmp_path, cells, expected):
    sheet = read_file(saved_lines(tmp_path, "x;y", *(f"{cell};a" for cell in cells)), Reading(header_row=1))
    assert values(TableMaker(sheet).make(TableSettings(columns={"x": {"kind": "number"}})))["x"] == expected


def test_amounts_with_a_unit_get_an_offer():
    assert values(remedied(FAULTS / "units.csv", "amounts_with_a_unit"))["price"][0] == 88470


def test_ids_are_carried_and_measurements_are_not():
    assert opened(FAULTS / "id-as-feature.csv").roles["CLIENTNUM"] == "carried"
    assert opened(FAULTS / "pandas-index.parquet").roles["__index_level_0__"] == "carried"
    rng = random.Random(0)
    ids = {
        "customerid": rng.sample(range(900), 40),
        "column_1": rng.sample(range(900), 40),
        "Account": rng.sample(range(900), 40),
        "ref": rng.sample(range(10**8, 10**9), 40),
        "ticket": rng.sample(range(5001, 5041), 40),
    }
    others = {
        "income": rng.sample(range(10**4, 10**8), 40),
        "year": range(1980, 2020),
        "paid": rng.sample(range(900), 40),
    }
    columns = run(pd.DataFrame(ids | others)).opened.columns
    assert [name for name, column in columns.items() if column.role == "carried"] == list(ids)


def test_a_few_codes_are_a_category_and_a_few_numbers_far_apart_get_an_offer(tmp_path):
    assert opened(FAULTS / "codes.csv").columns["branch_code"].kind == "category"
    (path := tmp_path / "t.csv").write_text(
        (FAULTS / "codes.csv").read_text().replace("branch_code", "branch")
    )
    assert opened(path).columns["branch"].kind == "integer"
    assert remedied(path, "may_be_codes").columns["branch"].kind == "category"


def test_a_mark_for_missing_is_no_class():
    assert opened(FAULTS / "missing-marker.csv").target.levels.names == ("no", "yes")


def test_the_target_is_no_dummy_and_the_runners_up_are_offered(tmp_path):
    assert opened(FAULTS / "target.csv").target.name == "Default"
    rows = [f"{n}.5,{'ab'[n % 2]},{'xxy'[n % 3]},{int(n % 5 == 0)},{int(n % 5 == 1)}" for n in range(30)]
    table = opened(saved_lines(tmp_path, "x,shift,late,job_office,job_sales", *rows))
    assert table.target.name == "late"
    assert [remedy.flag for remedy in note_of(table, "target_guessed").remedies] == ["--target shift"]


def test_a_table_of_free_text_is_oversampled_by_whole_copies():
    result = run(FAULTS / "text-only.csv", step("random_over"))
    rows, real = exported(result, provenance=False), pd.read_csv(FAULTS / "text-only.csv")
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
