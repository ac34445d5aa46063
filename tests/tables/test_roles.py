"""These tests check the guesses about IDs, codes and the target."""

import random

import pandas as pd

from tests.support import FAULTS, run
from tests.tables.opening import note_of, opened, remedied, saved_lines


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
