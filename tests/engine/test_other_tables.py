"""Tests steps that read other tables through the command line and Python: training, and then another file."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Predictor, Recipe, Refusal
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.tables import table_parts
from tests.support import evaluated, exported, run, step
from tests.tickets import CUSTOMERS, PLANS, TICKETS

pytestmark = pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")

TABLES = "--table tickets=tickets.csv --table plans=plans.csv"
COUNT = "--step summarise table=tickets key=customer_id"
STEPS = (
    "--step join table=plans key=customer_id "
    f'{COUNT} time=snapshot days=90 summaries=["count","mean:minutes","latest:topic"]'
)
HISTORY = '--no-target --step history key=customer_id time=opened summaries=["count","sum:minutes"]'
JOIN = step("join", table="plans", key=["customer_id"])
SUMMARISE = step("summarise", table="tickets", key=["customer_id"], time="snapshot")


OTHERS = {"tickets": TICKETS, "plans": PLANS}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, frame in {"customers": CUSTOMERS, "new": CUSTOMERS.drop(columns="churn"), **OTHERS}.items():
        frame.to_csv(f"{name}.csv", index=False)


def same(got, wanted):
    got, wanted = (frame.astype(object).where(frame.notna(), None) for frame in (got, wanted))
    assert got.to_dict("list") == wanted.to_dict("list")


def read(name):
    return pd.read_csv(name, float_precision="round_trip")


def test_every_way_of_applying_gives_the_training_rows_again(command):
    command(f"run customers.csv -o out.csv {TABLES} {STEPS} --save-recipe r.json")
    wanted = read("out.csv")
    assert not re.search(r"\.csv|answered", Path("r.json").read_text())
    command(f"apply r.json new.csv -o applied.csv {TABLES}")
    same(read("applied.csv"), wanted.drop(columns="churn"))
    recipe = Recipe.load("r.json")
    same(recipe.run(CUSTOMERS, tables=OTHERS).rows, wanted)
    for rows in (slice(0), slice(1), slice(-3, None), slice(None)):
        part = recipe.apply(CUSTOMERS[rows], tables={"tickets": TICKETS, "plans": "plans.csv"})
        same(part, wanted[rows])
        assert part.dtypes.equals(recipe.apply(CUSTOMERS[:0], tables=OTHERS).dtypes)


def test_a_model_scores_alike_from_a_file_and_from_python(command):
    command(f"train customers.csv -o m.model --repeats 1 {TABLES} {STEPS}")
    assert "--table plans=FILE" in command("predict m.model new.csv -o risks.csv", status=1).err
    command(f"predict m.model new.csv -o risks.csv --reasons 1 {TABLES}")
    risks = read("risks.csv")
    scored = Predictor.load("m.model").predict(read("new.csv"), reasons=1, tables=OTHERS)
    np.testing.assert_allclose(scored["_risk"], risks["_risk"], atol=1e-4)
    assert risks["_reason_1"].str.contains("tickets_count").mean() > 0.3


def test_the_notes_of_a_streamed_file_are_those_of_the_whole(command, monkeypatch):
    command(f"run customers.csv -o out.csv {TABLES} {STEPS} --save-recipe r.json")
    whole = command(f"apply r.json new.csv -o whole.csv {TABLES}").err
    assert "190 of 200 rows (95.0%) have a match in the table 'plans'" in whole
    assert "10 rows have no match in the table 'plans', such as '5190', '5191' and '5192'" in whole
    chunks = []

    def in_chunks(path, settings, numeric, progress, formats, *_rest):
        for at, start in enumerate(range(0, 200, 96)):
            read(path)[start : start + 96].to_csv(part := Path(f"part-{at}.csv"), index=False)
            chunks.append(part)
            yield table_parts.read_whole_table(part, settings, progress, formats)

    monkeypatch.setattr("balancer_gui.engine.output.applying.read_tables", in_chunks)
    assert command(f"apply r.json new.csv -o parts.csv {TABLES}").err == whole.replace("whole", "parts")
    assert len(chunks) == 3
    same(read("parts.csv"), read("whole.csv"))


def test_after_balancing_the_real_rows_add_up_and_synthetic_rows_are_a_question():
    result = run(CUSTOMERS, step("smote"), JOIN, others=OTHERS, hold_out=HoldOut())
    notes = {note.kind: note for note in result.notes}
    assert (notes["keys_matched"].values["matched"], notes["keys_matched"].values["rows"]) == (190, 200)
    assert notes["keys_unmatched"].values["count"] == 10
    assert notes["empty_in_new_rows"].level == "question"


@pytest.mark.parametrize("before", [(), (step("min_max"),)], ids=["in the head", "in each fold"])
def test_an_evaluation_sees_the_summaries(before):
    result = run(CUSTOMERS, *before, SUMMARISE, others=OTHERS)
    assert exported(result)["tickets_count"].sum() > 300
    assert evaluated(result).candidates[0].mean("roc_auc") > 0.8


def test_a_joined_column_that_reveals_the_target_is_noticed(command):
    PLANS.assign(closed=CUSTOMERS["churn"].map({"yes": "closed", "no": "open"})).to_csv(
        "plans.csv", index=False
    )
    line = "customers.csv --table plans=plans.csv --step join table=plans key=customer_id"
    assert re.search("'closed' .{0,200}data leakage", command(f"run {line} -o out.csv").err)
    assert "--allow leak" in command(f"train {line} -o m.model", status=1).err


def test_a_missing_table_or_no_match_writes_nothing_and_loses_nothing(command):
    command(f"run customers.csv -o out.csv {TABLES} {STEPS} --save-recipe r.json")
    kept = Path("out.csv").read_bytes()
    PLANS.assign(customer_id=PLANS["customer_id"] + 9000).to_csv("wrong.csv", index=False)
    given = "--table tickets=tickets.csv"
    for line in (f"run customers.csv -o out.csv {STEPS} {given}", f"apply r.json new.csv -o out.csv {given}"):
        assert "needs the table 'plans'. Choose its file. [--table plans=FILE]" in command(line, status=1).err
        assert "'plans': Cannot open 'gone.csv'" in command(f"{line} --table plans=gone.csv", status=1).err
        said = command(f"{line} --table plans=wrong.csv", status=1).err
        assert re.search("No row has a match in the table 'plans'.*'5000'.*--allow no_key_matches", said)
        assert "No step reads the table 'plan'" in command(f"{line} --table plan=plans.csv", status=1).err
        assert Path("out.csv").read_bytes() == kept
        command(f"{line} --table plans=wrong.csv --allow no_key_matches".replace("out.csv", "empty.csv"))
        assert read("empty.csv")["plan"].isna().all()
    recipe = Recipe.load("r.json")
    wrong = {"tickets": TICKETS, "plans": "wrong.csv"}
    with pytest.raises(Refusal, match="No row has a match"):
        recipe.apply(CUSTOMERS, tables=wrong)
    assert len(recipe.apply(CUSTOMERS, tables=wrong, allow=["no_key_matches"])) == 200


def test_no_output_overwrites_an_other_table(command):
    command(f"run customers.csv -o out.csv {TABLES} {STEPS} --save-recipe r.json")
    command(f"train customers.csv -o m.model --repeats 1 {TABLES} {STEPS}")
    kept = Path("tickets.csv").read_bytes()
    for line in (
        f"run customers.csv -o tickets.csv {STEPS}",
        f"run customers.csv -o out.csv --save-recipe tickets.csv {STEPS}",
        f"run customers.csv -o out.csv --test-share 0.2 --test-output tickets.csv {STEPS}",
        f"train customers.csv -o tickets.csv {STEPS}",
        "apply r.json new.csv -o tickets.csv",
        "predict m.model new.csv -o ./tickets.csv",
    ):
        assert "tickets.csv" in command(f"{line} {TABLES}", status=1).err
        assert Path("tickets.csv").read_bytes() == kept


def test_a_fixed_date_is_asked_for_again(command):
    given = "--table tickets=tickets.csv"
    command(f"run customers.csv -o out.csv {given} {COUNT} before=2024-05-01 --save-recipe r.json")
    line = f"apply r.json new.csv -o next.csv {given}"
    assert "--answer before=YYYY-MM-DD" in command(line, status=1).err
    assert "No step asks for 'table'" in command(f"{line} --answer table=", status=1).err
    assert "'' is not a date" in command(f"{line} --answer before=", status=1).err
    for day in ("2024-05-01", "2024-06-01"):
        command(f"{line} --answer before={day}")
        wanted = (TICKETS["opened"] < day).sum()
        assert read("next.csv")["tickets_count"].sum() == wanted
        applied = Recipe.load("r.json").apply(CUSTOMERS, tables=OTHERS, answers={"before": pd.Timestamp(day)})
        assert applied["tickets_count"].sum() == wanted


def test_two_fixed_dates_are_answered_by_step(command):
    given = "--table tickets=tickets.csv"
    steps = f"{COUNT} before=2024-04-01 {COUNT} before=2024-05-01"
    command(f"run customers.csv -o out.csv {given} {steps} --save-recipe r.json")
    line = f"apply r.json customers.csv -o next.csv {given}"
    assert "--answer 2.before=VALUE" in command(f"{line} --answer before=2024-06-01", status=1).err
    command(f"{line} --answer 1.before=2024-04-01 --answer 2.before=2024-05-01")
    same(read("next.csv"), read("out.csv"))


def test_next_months_history_needs_the_earlier_rows(command):
    steps = f'--step rename names={{"minutes":"time"}} {HISTORY}'.replace("sum:minutes", "sum:time")
    command(f"run tickets.csv -o all.csv {steps} --save-recipe r.json")
    TICKETS[:400].to_csv("old.csv", index=False)
    TICKETS[400:].to_csv("next.csv", index=False)
    line = "apply r.json next.csv -o out.csv"
    assert re.search(r"--table earlier=FILE.*--answer table=", command(line, status=1).err)
    for earlier in ("old.csv", "tickets.csv"):
        command(f"{line} --table earlier={earlier}")
        same(read("out.csv"), read("all.csv")[400:])
    command(f"{line} --answer table=")
    assert read("out.csv")["customer_id_count"][0] == 0


@pytest.mark.slow
def test_dask_partitions_get_the_whole_tables_history(command):
    import dask.dataframe as dd

    command(f"run tickets.csv -o all.csv {HISTORY} --save-recipe r.json")
    recipe = Recipe.load("r.json")

    def apply(part):
        return recipe.apply(part, tables={"earlier": "tickets.csv"})

    parts = dd.from_pandas(TICKETS, npartitions=5)
    same(parts.map_partitions(apply, meta=apply(parts._meta)).compute(scheduler="sync"), read("all.csv"))


def test_a_question_about_the_other_file_names_it_and_its_answer_is_saved(command):
    days = [f"0{1 + row % 9}/0{3 + row % 3}/2024" for row in range(len(TICKETS))]
    TICKETS.assign(opened=days).to_csv("tickets.csv", index=False)
    line = f"run customers.csv -o out.csv --table tickets=tickets.csv {COUNT} time=snapshot"
    said = command(line, status=1).err
    assert re.search("In the table 'tickets'.*--table-options \"tickets=--dates opened=day-first\"", said)
    command(f"{line} --save-recipe r.json --table-options", "tickets=--dates opened=day-first")
    command("apply r.json customers.csv -o next.csv --table tickets=tickets.csv")
    assert read("next.csv")["tickets_count"].sum() == len(TICKETS)


def test_cells_that_the_other_table_loses_are_noted_if_a_step_reads_them(command):
    TICKETS.astype({"minutes": object}).replace({TICKETS["minutes"][3]: "long"}).to_csv(
        "tickets.csv", index=False
    )
    line = f"run customers.csv -o out.csv --table tickets=tickets.csv {COUNT} time=snapshot"
    assert "'long'" not in command(line).err
    line += ' summaries=["mean:minutes"]'
    assert "--table-options" in command(line, status=1).err
    said = command(f"{line} --table-options", "tickets=--kind minutes=number").err
    assert re.search("In the table 'tickets'.*'long'", said)


def test_a_sheet_of_the_same_workbook_is_found_again(command):
    with pd.ExcelWriter("book.xlsx", engine="xlsxwriter") as book:
        CUSTOMERS.to_excel(book, sheet_name="Customers", index=False)
        PLANS.to_excel(book, sheet_name="Plans", index=False)
    join = "--table plans=book.xlsx#Plans --step join table=plans key=customer_id"
    command(f"run book.xlsx --sheet Customers -o out.csv {join} --save-recipe r.json")
    for rest in ("book.xlsx", "customers.csv --table plans=plans.csv"):
        command(f"apply r.json {rest} -o next.csv")
        same(read("next.csv"), read("out.csv"))


def test_next_months_table_gives_the_same_columns(command):
    PLANS.assign(churn=1).to_csv("plans.csv", index=False)
    given = "--table plans=plans.csv"
    command(
        f"run customers.csv -o out.csv {given} --step join table=plans key=customer_id --save-recipe r.json"
    )
    PLANS.assign(extra=2, churn=1).to_csv("plans.csv", index=False)
    command(f"apply r.json new.csv -o next.csv {given}")
    assert list(read("next.csv"))[3:] == ["plan", "seats", "plans_churn"]
    PLANS.to_csv("plans.csv", index=False)
    assert (
        "'plans' has no column 'churn'" in command(f"apply r.json new.csv -o next.csv {given}", status=1).err
    )


@pytest.mark.slow
def test_the_steps_are_reported_and_made_ready_for_a_model(command):
    command(f"run customers.csv -o out.csv {TABLES} {STEPS} --step smote --model-ready --report report.html")
    assert read("out.csv").notna().all(axis=None)
    report = Path("report.html").read_text("utf-8").replace("&#39;", "'")
    assert "The table 'plans' was joined by 'customer_id'" in report
    assert "table 'tickets' with the same 'customer_id' were summarised in 3 variables." in report
    assert "Only rows from the 90 days before its 'snapshot' were used (Kaufman et al., 2012)." in report
