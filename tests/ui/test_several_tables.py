"""These tests stack files, choose a test set, and add columns from other tables in the window."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QMessageBox

from balancer_gui.edits.combining import table_name
from balancer_gui.ui.dialogs.apply_dialog import ApplyDialog
from balancer_gui.ui.dialogs.combine_dialog import CombineDialog
from balancer_gui.ui.dialogs.score_dialog import ScoreDialog
from balancer_gui.ui.editors.day_box import DayBox
from tests.prediction.customers import customers
from tests.support import exported
from tests.ui.analyst import cells
from tests.ui.test_comparing_models import one_repeat  # noqa: F401

pytestmark = pytest.mark.slow


def month(seed, day="2024-10-01"):
    """Return customers, and their tickets from before and after that day."""
    people = customers(120, seed).assign(snapshot=pd.Timestamp(day))
    rng = np.random.default_rng(seed)
    tickets = pd.DataFrame(
        {
            "Customer ID": rng.choice(people["customer_id"], 100),
            "opened": pd.Timestamp(day) + pd.to_timedelta(rng.integers(-60, 20, 100), "D"),
            "minutes": rng.gamma(2, 10, 100).round(1),
        }
    )
    return people, tickets


def earlier_counts(people, tickets, before=None):
    earlier = tickets[tickets["opened"] < (before or people["snapshot"][0])]
    return people["customer_id"].map(earlier["Customer ID"].value_counts()).fillna(0).tolist()


def saved(folder, **frames):
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in frames]


def workbook(path, **sheets):
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return path


def with_other_file(analyst, own, other):
    analyst.open(own)
    analyst.menu("Add columns from another table")
    dialog = analyst.dialog(CombineDialog)
    analyst.will_choose(other)
    analyst.click(dialog.browse)
    return dialog


def test_a_second_sheet_is_offered_and_next_month_is_scored_with_its_own_tickets(analyst, tmp_path):
    people, tickets = month(0)
    analyst.open(workbook(tmp_path / "october.xlsx", Customers=people, Tickets=tickets))
    assert "The sheet 'Tickets' has more data" in analyst.notes()
    analyst.press("Add columns from 'Tickets'")
    dialog = analyst.dialog(CombineDialog)
    assert (dialog.key.value, dialog.other_key.value) == ("customer_id", "Customer ID")
    assert f"{tickets['Customer ID'].nunique()} of 120 rows" in dialog.summary.text()
    assert cells(dialog.preview)[0][:2] == ["customer_id", "tickets_count"]
    analyst.click(dialog.add)
    assert exported(analyst.result)["tickets_count"].tolist() == earlier_counts(people, tickets)
    assert "has more data" not in analyst.notes()

    people, tickets = month(1, "2024-11-01")
    new, new_tickets = saved(tmp_path, new=people.drop(columns="churn"), new_tickets=tickets)
    analyst.menu("Score new rows")
    scoring = analyst.dialog(ScoreDialog)
    scoring.table.setText(str(new))
    analyst.will_choose(tmp_path / "list.csv", new_tickets)
    analyst.click(scoring.score)
    assert not (tmp_path / "list.csv").exists()
    assert "needs the table 'tickets'" in analyst.message("Choose the file…")
    assert f"{tickets['Customer ID'].nunique()} of 120 rows" in analyst.message()
    assert pd.read_csv(tmp_path / "list.csv")["customer_id"].tolist() == people["customer_id"].tolist()


def test_a_table_with_one_row_for_each_key_is_joined_and_comes_back_after_a_restart(start, tmp_path):
    people = customers(60)
    regions = pd.DataFrame({"id": people["customer_id"][::-1], "score": range(60), "region": ["N", "S"] * 30})
    own, other = saved(tmp_path, people=people, regions=regions)
    analyst = start()
    dialog = with_other_file(analyst, own, other)
    analyst.click_row(dialog.ticks.list, 1)
    assert cells(dialog.preview)[0] == ["customer_id", "score"]
    analyst.click(dialog.add)
    analyst.export(other)
    analyst.window.close_unsaved()
    assert pd.read_csv(other)["score"].tolist() == list(range(60))

    analyst = start()
    analyst.open(own)
    assert exported(analyst.result)["score"].tolist() == list(range(59, -1, -1))


def test_a_table_that_has_moved_keeps_its_step_until_it_is_chosen_again(analyst, tmp_path):
    people, tickets = month(0)
    own, other = saved(tmp_path, people=people, tickets=tickets)
    analyst.click(with_other_file(analyst, own, other).add)
    moved = other.rename(tmp_path / "moved.csv")
    analyst.menu("Reload the file")
    assert "tickets.csv" in analyst.steps.options.problem.text()
    analyst.will_choose(moved)
    analyst.click(analyst.editor("table").browse)
    assert exported(analyst.result)["tickets_count"].tolist() == earlier_counts(people, tickets)


def test_scores_are_out_of_date_once_the_other_table_is_another_file(analyst, tmp_path):
    people, tickets = month(0)
    own, other, fewer = saved(tmp_path, people=people, tickets=tickets, fewer=tickets[:50])
    analyst.click(with_other_file(analyst, own, other).add)
    analyst.add("SMOTE")
    view = analyst.tab(analyst.space.evaluation)
    analyst.press("Evaluate the recipe")
    assert view.for_result(analyst.result)[0]
    analyst.click(analyst.steps.lines[0])
    analyst.will_choose(fewer)
    analyst.click(analyst.editor("table").browse)
    assert view.for_result(analyst.result) == (None, None)
    assert view.stale.text()


def test_a_key_that_matches_nothing_cannot_be_added(analyst, tmp_path):
    own, other = saved(tmp_path, people=month(0)[0], tickets=month(1)[1])
    dialog = with_other_file(analyst, own, other)
    assert "No row has a match" in dialog.summary.text()
    assert not dialog.add.isEnabled()


def test_similar_keys_are_asked_about_in_the_dialog_and_the_step_can_be_changed(analyst, tmp_path):
    people, tickets = month(0)
    lower = tickets.assign(**{"Customer ID": tickets["Customer ID"].str.lower()})
    dialog = with_other_file(analyst, *saved(tmp_path, people=people, tickets=lower))
    analyst.press("Treat as the same key", dialog)
    analyst.click(dialog.add)
    assert exported(analyst.result)["tickets_count"].tolist() == earlier_counts(people, tickets)
    analyst.press("Change the columns…")
    dialog = analyst.dialog(CombineDialog)
    analyst.pick(dialog.time, "No limit: use all rows")
    analyst.click(dialog.add)
    assert len(analyst.document.recipe.steps) == 1
    assert exported(analyst.result)["tickets_count"].sum() == 100


def test_a_fixed_date_is_asked_for_again_for_another_file(analyst, tmp_path):
    people, tickets = month(0)
    people = people.drop(columns="snapshot")
    own, other = saved(tmp_path, people=people, tickets=tickets)
    dialog = with_other_file(analyst, own, other)
    assert not dialog.add.isEnabled()
    analyst.pick(dialog.time, "A fixed date")
    analyst.type(dialog.before, "2024-09-01")
    analyst.settle()
    analyst.click(dialog.add)
    analyst.menu("Apply to another file")
    applying = analyst.dialog(ApplyDialog)
    applying.table.setText(str(own))
    applying.output.setText(str(tmp_path / "out.csv"))
    analyst.will_choose(other)
    analyst.click(applying.apply)
    for _ in range(2):
        box = analyst.dialog(QMessageBox)
        if analyst.buttons("Choose the file…", box):
            analyst.press("Choose the file…", box)
        else:
            analyst.press("Choose a date…", box)
            day = analyst.dialog(DayBox)
            analyst.search(day, "10 Octember")
            analyst.press("Use this date")
            assert day.isVisible()
            assert not (tmp_path / "out.csv").exists()
            analyst.search(day, "2024-10-10")
            analyst.press("Use this date")
    written = pd.read_csv(tmp_path / "out.csv")["tickets_count"].tolist()
    assert written == earlier_counts(people, tickets, pd.Timestamp("2024-10-10"))


def payments(rows=1200):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(rng.integers(0, 366, rows)), "D")
    fraud = rng.random(rows) < 0.15
    cards = [f"K{number:04}" for number in rng.integers(0, 150, rows)]
    amounts = (rng.gamma(2, 20, rows) + 60 * fraud).round(2)
    return pd.DataFrame({"card": cards, "paid_at": days, "amount": amounts, "fraud": fraud.astype(int)})


def test_monthly_files_get_a_history_a_test_set_from_november_and_alerts_a_month(analyst, tmp_path):
    frame = payments()
    files = saved(
        tmp_path, **{f"m{number}": rows for number, rows in frame.groupby(frame["paid_at"].dt.month)}
    )
    analyst.open(files[::-1])
    assert analyst.window.windowTitle().startswith("m1.csv and 11 more files")
    analyst.add("Summarise earlier rows")
    analyst.click(analyst.dialog(CombineDialog).add)
    expected = frame.groupby("card")["paid_at"].rank(method="min") - 1
    assert exported(analyst.result)["card_count"].tolist() == expected.tolist()

    analyst.pick(analyst.space.recipe.hold_out.split, "from a date, by paid_at")
    analyst.type(analyst.space.recipe.hold_out.start, "2024-11-01")
    analyst.settle()
    assert analyst.document.recipe.hold_out.start == date(2024, 11, 1)
    assert len(analyst.result.first.test) == (frame["paid_at"] >= "2024-11-01").sum()

    analyst.add("SMOTE")
    view = analyst.tab(analyst.space.evaluation)
    analyst.press("Evaluate the recipe")
    analyst.type(view.pages.threshold.per_month, 20)
    assert view.current_settings(analyst.result).goal.flag_share == pytest.approx(20 / 100, rel=0.02)


def test_a_test_file_is_used_until_another_test_set_is_chosen(analyst, tmp_path):
    own, test = saved(tmp_path, own=customers(100), test=customers(40, seed=1))
    analyst.open(own)
    analyst.will_choose(test)
    panel = analyst.space.recipe.hold_out
    analyst.pick(panel.split, "another file…")
    assert (len(analyst.result.first.real), len(analyst.result.first.test)) == (100, 40)
    assert panel.fold.text() == "Test set: test.csv"
    analyst.pick(panel.split, "at random")
    assert (len(analyst.result.first.real), len(analyst.result.first.test)) == (80, 20)
    analyst.menu("Undo")
    assert len(analyst.result.first.test) == 40


def test_files_with_other_columns_are_refused_and_the_work_stays(analyst, tmp_path):
    own, more, other = saved(tmp_path, own=customers(100), more=customers(40, seed=1), other=payments(50))
    analyst.open(own)
    analyst.add("Min-max")
    analyst.will_choose(other, more)
    analyst.menu("Add rows from other files")
    assert "other.csv" in analyst.message()
    assert (len(analyst.result.last), len(analyst.document.recipe.steps)) == (100, 1)
    analyst.menu("Add rows from other files")
    assert (len(analyst.result.last), len(analyst.document.recipe.steps)) == (140, 1)


def test_a_note_on_a_stacked_file_shows_the_right_row(analyst, tmp_path):
    second = customers(80, seed=1).astype({"tenure": object})
    second.loc[10, "tenure"] = "refused"
    analyst.open(saved(tmp_path, a=customers(100), b=second))
    assert "row 12 of 'b.csv'" in analyst.notes()
    analyst.press("Show the row")
    assert analyst.space.table.grid.currentIndex().data() == "refused"


def test_sheets_with_the_same_columns_are_offered_for_stacking(analyst, tmp_path):
    analyst.open(workbook(tmp_path / "year.xlsx", Jan=customers(50), Feb=customers(30, seed=1)))
    analyst.notes()
    analyst.press("Stack all sheets")
    assert len(analyst.result.last) == 80
    assert analyst.space.recipe.sheet.currentText() == "All sheets, stacked"


def test_a_tables_name_has_no_date_and_is_never_taken():
    assert table_name("Support Tickets 2024-10", ()) == "support_tickets"
    assert table_name("İadeler", {"iadeler"}) == "iadeler2"
    assert table_name("2024", ()) == "other"
