"""What is pointed at becomes a step in the right place, and a misplaced step offers the way out."""

import pytest

from balancer_gui.advice import advise
from balancer_gui.edits.placement import source_column_changes
from balancer_gui.edits.quick_edits import ClassEdits, ColumnEdits
from tests.members import STEPS, members
from tests.support import blobs, built_ins, counts, run, step

FRAME = members()
BUSY = (STEPS["rename"], step("clip", ("spent",)), step("smote"), step("min_max", ("years", "spent")))


def ran(recipe, frame=FRAME):
    return run(frame, *recipe.steps, target=recipe.target, columns=recipe.columns)


def pointed(result, *names):
    return ColumnEdits(result, built_ins(), len(result.outcomes), names)


@pytest.mark.parametrize(
    ("name", "act", "position", "sentence"),
    [
        ("visits", lambda p: p.dropped(), 1, "Drop 'visits'"),
        ("visits", lambda p: p.renamed("calls"), 1, "Rename visits to calls"),
        ("spent", lambda p: p.renamed("paid"), 4, "Rename spent to paid"),
        ("spent", lambda p: p.filled("fill_missing"), 2, "Fill missing values: 'spent'"),
        ("town", lambda p: p.encoded("one_hot"), 2, "Make dummy columns for 'town'"),
        (
            "town",
            lambda p: p.without_missing_rows(),
            1,
            f"Remove {FRAME['town'].isna().sum()} rows with missing values in 'town'",
        ),
        ("joined", lambda p: p.with_date_part("Month"), 1, "Set joined_month to MONTH(joined)"),
        ("spent", lambda p: p.with_computed("half", "[spent] / 2"), 2, "Set half to spent / 2"),
        ("visits", lambda p: p.as_target(), 1, "Make the target from visits > "),
    ],
)
def test_a_step_goes_where_it_works(name, act, position, sentence):
    result = ran(act(pointed(run(FRAME, *BUSY, target="left"), name)))
    result.require_complete()
    assert result.outcomes[position].sentence.english.replace("[", "").replace("]", "").startswith(sentence)


def test_a_scaled_and_renamed_cell_is_known_by_its_first_value():
    column = pointed(run(FRAME, *BUSY, target="left"), "years")
    age = FRAME["age"][7]
    assert column.conditions_for_cell(7) == [f"[years] {sign} {age}" for sign in ("=", ">=", "<=")]
    assert (
        len(ran(column.without_rows(column.conditions_for_cell(7)[0])).last.real)
        == (FRAME["age"] != age).sum()
    )
    assert column.with_missing(column.source_cell(7)).choice("age").missing == (str(age),)
    assert column.conditions_for_cell(len(FRAME)) == []


def test_classes_are_merged_and_removed_before_they_are_coded_or_balanced():
    frame = blobs([40, 20, 10, 8])
    result = run(frame, step("smote"), step("ordinal", ("label",)))
    small = ClassEdits(result, built_ins(), 2, [2, 3])
    assert counts(ran(small.merged("rest"), frame)) == {"a": 40, "b": 40, "rest": 40}
    assert counts(ran(small.removed(), frame)) == {"a": 40, "b": 40, "c": 0, "d": 0}


def test_the_list_of_columns_tells_what_became_of_each():
    steps = (STEPS["drop_columns"], STEPS["make_target"], step("one_hot"))
    assert source_column_changes(run(FRAME, *steps, target="left"))[0] == {
        **dict.fromkeys(["id", "visits", "age"], "dropped"),
        "left": "feature",
    }
    assert source_column_changes(run(FRAME, STEPS["rename"])) == ({}, {"age": "years", "left": "churn"})


@pytest.mark.parametrize(
    ("steps", "said", "labels"),
    [
        (
            (STEPS["drop_columns"], step("min_max", ("age", "visits"))),
            "Column 'visits' was removed in step 1 (Drop columns).",
            ["Leave out the column", "Move before step 1"],
        ),
        (
            (STEPS["rename"], step("compute", formula="[age] * 2")),
            "Column 'age' was renamed to 'years' in step 1.",
            ["Use 'years'", "Remove the step"],
        ),
        (
            (step("clip", ("rate",)), STEPS["compute"]),
            "Column 'rate' is created later, in step 2 (Compute a column).",
            ["Move after step 2", "Remove the step"],
        ),
        (
            (step("rename", names={"Spent": "paid"}),),
            "Did you mean 'spent'?",
            ["Use 'spent'", "Remove the step"],
        ),
        ((step("smote"), STEPS["make_target"]), "This step changes the classes", ["Move the step up"]),
    ],
    ids=["dropped", "renamed", "made later", "misspelt", "too late"],
)
def test_a_misplaced_step_says_why_and_each_remedy_works(steps, said, labels):
    result = run(FRAME, *steps, target="left")
    (note,) = [note for note in result.notes if note.blocks]
    assert said in note.text
    assert [str(remedy.label) for remedy in note.remedies] == labels
    for remedy in note.remedies:
        ran(remedy.edit(result.recipe)).require_complete()


@pytest.mark.parametrize(
    ("frame", "steps", "kind"),
    [
        (FRAME.drop(columns="town"), (), "gaps"),
        (FRAME.assign(spent=FRAME["spent"][:30]), (), "mostly_gaps"),
        (FRAME.drop(columns="spent"), (), "gaps"),
        (FRAME.dropna().assign(left=FRAME["left"].mask(FRAME.index < 5)), (), "no_class"),
        (blobs([60, 30, 5, 2]).rename(columns={"label": "left"}), (), "tiny_classes"),
        (blobs([60, 30, 2]).rename(columns={"label": "left"}), (step("smote"),), "tiny_classes"),
    ],
)
def test_advice_points_to_a_step_that_settles_it(frame, steps, kind):
    def advice(result):
        return [one.note for one in advise(result, built_ins()) if one.note.kind == kind]

    (note,) = advice(result := run(frame, *steps, target="left"))
    settled = ran(note.remedies[0].edit(result.recipe), frame)
    settled.require_complete()
    assert len(settled.outcomes) == len(steps) + 1
    assert not advice(settled)
