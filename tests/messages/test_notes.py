"""Notes are data: their sentences are filled from values, and they merge and add up by kind."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer_gui.api import Context
from balancer_gui.messages import Note, Remedy, ShortList, Tally, as_note, merged, tr

AWKWARD = ["{x}", "{0.__class__}", "}{", "{columns}", "a|b", "#1", "R and D", "50%s"]


def small(name, count=2, **more):
    template = "Class {classes} has {count:# row|# rows}."
    return Note.of("small", template, "warning", classes=[name], count=count, **more)


@pytest.mark.parametrize("name", AWKWARD)
def test_a_users_text_stays_text(name):
    assert small(name).text == f"Class '{name}' has 2 rows."
    assert tr("{n:# row of {name}|# rows of {name}}", n=2, name=name) == f"2 rows of {name}"
    assert Note.plain(name).about_column(name).text == f"Column '{name}': {name}"
    placed = replace(small(name), step=name, among="test")
    assert placed.text == f"{name}: Class '{name}' has 2 rows. (This applies to the test rows.)"
    (one,) = merged([small(name), *map(small, "abc")])
    assert one.text == f"Class '{name}' has 2 rows. The same applies to 3 more classes: 'a', 'b' and 'c'."


@given(st.text("{}[]|#!:%\\'ab0. \né"))
def test_any_finished_sentence_comes_back_as_it_was(text):
    assert Note.plain(text).text == as_note(text).text == text


def test_flags_stay_out_of_the_sentence():
    note = Note.of("guess", "It is a guess.", flag="--target", remedies=[Remedy("Use b", str, "--target b")])
    assert note.text == "It is a guess."
    assert note.with_flags() == "It is a guess. [--target] [Use b: --target b]"


def test_a_few_notes_stand_apart_and_repeats_go():
    notes = [small(name) for name in "abc"]
    assert merged(notes + notes) == notes


def test_many_notes_become_one_in_the_place_of_the_first():
    parts = [small(f"c{n}", merged="{notes} classes have {count} rows: {classes}.") for n in range(900)]
    before, between = Note.of("before", "Before."), Note.of("between", "Between.")
    first, one, last = merged([before, parts[0], between, *parts[1:]])
    assert (first, last) == (before, between)
    assert one.text == "900 classes have 1,800 rows: 'c0', 'c1', 'c2', 'c3', 'c4', 'c5' and 894 more."
    assert (one.kind, one.level, len(one.classes), one.details) == ("small", "warning", 900, tuple(parts))
    assert json.loads(json.dumps(one.to_json()))["details"] == [part.text for part in parts]
    assert merged([first, one, last]) == [first, one, last]


@pytest.mark.parametrize(
    "other", [{"kind": "large"}, {"level": "error"}, {"step": "SMOTE"}, {"among": "new"}]
)
def test_only_like_notes_merge(other):
    notes = [*map(small, "ab"), *(replace(small(name), **other) for name in "cd")]
    assert merged(notes) == notes


def test_finished_sentences_merge_only_when_there_are_many():
    notes = [Note.plain(f"Remark {n}.") for n in range(9)]
    assert merged(notes[:8]) == notes[:8]
    assert [note.text for note in merged(notes)] == ["Remark 0. There are 8 more notes like this one."]


def test_a_merged_note_offers_the_remedies_that_all_its_parts_have():
    def remedies(name):
        return [Remedy("Drop", lambda done: [*done, name], f"--drop {name}"), Remedy(f"Keep {name}", str)]

    (one,) = merged(small(name, remedies=remedies(name)) for name in "abcd")
    (drop,) = one.remedies
    assert (drop.edit([]), drop.flag) == (list("abcd"), "--drop a --drop b --drop c --drop d")


@given(st.lists(st.integers(1, 5000), min_size=1, unique=True), st.integers(1, 9))
def test_the_notes_of_a_files_parts_add_up_to_the_whole_files(rows, size):
    def about(rows):
        template = "Column {columns} has {count:# gap|# gaps}, in {rows:row|rows} {rows}."
        return Note.of("gaps", template, columns=["x"], count=len(rows), rows=ShortList.of(rows))

    tally = Tally()
    for start in range(0, len(rows), size):
        tally.add(about(rows[start : start + size]))
        tally.add(Note.plain("Said in every part."))
    assert tally.notes == [about(rows), Note.plain("Said in every part.")]


def test_a_plugins_note_is_text_that_holds_its_data_and_its_column():
    texts = []
    context = Context(columns=("x", "y"), warn=texts.append).for_column("y")
    context.note("gaps", "{count:# gap|# gaps} in {columns}.", count=3)
    context.warn("it is {odd}.")
    assert list(map(str, texts)) == ["3 gaps in 'y'.", "Column 'y': it is {odd}."]
    assert [(note.kind, note.level, note.columns) for note in map(as_note, texts)] == [
        ("gaps", "warning", ("y",)),
        ("plain", "warning", ("y",)),
    ]
