"""Merged notes unfold, and a name in a note or an editor is shown as it is."""

import numpy as np
import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel, QScrollArea

from balancer_gui.engine.plugins.catalogue import Catalogue
from balancer_gui.messages import Note, Remedy, merged
from tests.support import EXAMPLES, GYM, TWO_CLASSES, blobs

pytestmark = pytest.mark.slow


def labels(widget):
    return [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]


def part(number):
    remedy = Remedy(f"Use seed {number}", lambda recipe: recipe.but(seed=number))
    return Note.of("small", "Class {classes} is small.", "warning", classes=[f"c{number}"], remedies=[remedy])


def test_a_merged_note_unfolds_by_pages_and_each_part_has_its_remedy(analyst, monkeypatch):
    def notes(_):
        return merged(part(number) for number in range(1, 901) if number != analyst.document.recipe.seed)

    def parts_shown():
        return [text for text in labels(panel) if text.endswith("is small.")]

    monkeypatch.setattr(Catalogue, "notes", property(notes))
    analyst.open(TWO_CLASSES)
    panel = analyst.space.notes
    assert "899 more classes" in analyst.notes()
    assert parts_shown() == []
    analyst.press("Show 900 details")
    assert parts_shown() == [f"Class 'c{number}' is small." for number in range(1, 21)]
    analyst.press("Show more details (880 left)")
    assert len(parts_shown()) == 40
    assert len(panel.findChildren(QLabel)) < 100

    area = panel.findChild(QScrollArea)
    bar = area.verticalScrollBar()
    bar.setValue(500)
    analyst.press("Use seed 33")
    analyst.settle(fully=True)
    assert analyst.result.recipe.seed == 33
    assert "Class 'c33' is small." not in parts_shown()
    assert (len(parts_shown()), bar.value()) == (40, 500)
    analyst.press("Hide details")
    assert parts_shown() == []
    assert analyst.buttons("Show 899 details")


@pytest.mark.parametrize("name", ["R and D", "x (--fast), {y}"])
def test_a_class_is_shown_by_its_name(analyst, tmp_path, name):
    blobs([12, 3]).replace({"b": name}).to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    analyst.add("smote")
    assert analyst.editor("amount").sizes.text() == f"a: 12, {name}: 3 → 12"
    assert any(f"Class '{name}' has only 3 rows" in text for text in labels(analyst.unfold_notes()))


def plots(analyst):
    return analyst.space.scatter.figure.plots


def test_the_outlier_advice_and_its_remedy(analyst):
    analyst.press("One outlier")
    assert "'Boy' has an outlier (300)" in analyst.notes()
    analyst.click(
        next(b for b in analyst.space.notes.findChildren(QAbstractButton) if b.text().endswith(" first"))
    )
    assert [step.method for step in analyst.result.recipe.steps] == ["clip", "min_max"]
    axis = plots(analyst)[1].view
    assert np.ptp(np.sort(analyst.points()[:, 0])[:-1]) > (axis.right - axis.left) / 2
    assert "has an outlier" not in analyst.notes()
    analyst.menu("Height and salary")
    assert "has an outlier" not in analyst.notes()


def test_dismissed_advice_stays_away(analyst):
    analyst.open(EXAMPLES / "height-salary.csv")
    assert "The scale of" in analyst.notes()
    analyst.press("Dismiss this advice")
    analyst.add("fill_missing")
    assert "The scale of" not in analyst.notes()


def test_one_note_is_shown_and_routine_guesses_wait_until_they_are_asked_for(analyst):
    def shown():
        return [note for note in panel.notes if note.text in labels(panel)]

    analyst.open(GYM)
    analyst.settle(fully=True)
    panel = analyst.space.notes
    assert shown() == panel.notes[:1]
    assert panel.fold.text() == f"{len(panel.notes) - 1} more notes"
    analyst.click(panel.fold)
    assert shown() == panel.notes
    while analyst.buttons("Dismiss this advice"):
        analyst.press("Dismiss this advice")
        analyst.settle(fully=True)
    analyst.click(panel.fold)
    assert {note.level for note in panel.notes} == {"info"}
    assert shown() == []
