"""Notes of one kind merge, and every interface shows the same ones."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Recipe
from tests.support import run, step


def many_classes(count):
    labels = np.repeat([f"k{n}" for n in range(count)], [50, *([1, 2, 3] * count)[: count - 1]])
    return pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(labels)), "label": labels})


def test_smote_on_900_classes_gives_a_handful_of_notes():
    notes = {note.kind: note for note in run(many_classes(900), step("smote"), target="label").notes}
    assert len(notes) == 3
    lone = notes["lone_row"]
    assert len(lone.classes) == len(lone.details) == 300
    assert lone.text.startswith("SMOTE: 300 classes have only 1 row each")
    assert sum(len(note.classes) for kind, note in notes.items() if kind != "steep_growth") == 899


@pytest.mark.slow
def test_the_command_line_json_report_and_python_show_the_same_notes(balancer, tmp_path):
    frame = many_classes(14).assign(**{f"c{n}": 1.5 for n in range(5)})
    frame.to_csv(table := tmp_path / "t.csv", index=False)
    steps = ["--target", "label", "--step", "smote", "--step", "min_max"]
    outputs = [
        "-o",
        tmp_path / "o.csv",
        "--report",
        tmp_path / "r.html",
        "--save-recipe",
        tmp_path / "r.json",
    ]
    printed = balancer("run", table, *steps, *outputs).err
    notes = Recipe.load(tmp_path / "r.json").run(frame).notes
    assert len(notes) == 4
    assert [line.partition(": ")[2] for line in printed.splitlines()[:4]] == list(notes)
    in_report = re.findall("<li>(.*)</li>", html.unescape((tmp_path / "r.html").read_text()))
    assert in_report[-6:-2] == list(notes)
    data = json.loads(balancer("evaluate", table, *steps, "--json").out)["note_data"]
    assert [note["text"] for note in data[:4]] == list(notes)
    assert (data[3]["kind"], data[3]["columns"]) == ("no_spread", [f"c{n}" for n in range(5)])
