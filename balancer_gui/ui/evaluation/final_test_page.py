"""Scoring the held-out rows, and counting how often they have been used."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...engine.recipes.spec import HoldOut
from ...engine.result import Result
from ...evaluation.evaluation_text import final_test_method, final_test_sentences
from ...evaluation.final_test import FinalTest
from ...evaluation.score_tables import final_test_table
from ...messages import Note, counted
from ..state.document import Document
from ..widgets import STRETCH, ReadOnlyTable, button, column, label, row

_INTRODUCTION = (
    "When the recipe, the model and the cut-off are settled, train on all training rows and score the "
    "{rows}. Do it once: whatever is changed after a look at those scores is fitted to those rows."
)
_NONE_HELD_OUT = "A final test needs rows that took no part in any choice, and none are held out."
_USED_BEFORE = (
    "{some} these test rows {times:have been used once before|have been used # times before}. If the recipe "
    "was changed after a look at their scores, they flatter it. Only fresh rows can give a fair test now."
)
_SEEN_BEFORE = (
    "These rows took part in an evaluation before they were held out. "
    "If it decided between many methods, their scores flatter the winner a little."
)


class FinalTestPage(QWidget):
    requested = Signal()
    predictions_requested = Signal(object)
    """The FinalTest."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.test: FinalTest | None = None
        self._uses: dict[Hashable, np.typing.NDArray[np.int32]] = {}
        """For each table so far: how often each row was tested, and whether it was in any folds."""
        self.text, self.warning = label(wrap=True), label(look="alarm", wrap=True)
        self.scores, self._method = (
            ReadOnlyTable("Scores on the held-out rows"),
            label(look="muted", wrap=True),
        )
        self._hold_out = button(f"Hold out {HoldOut().share:.0%}", self._hold_rows_out)
        self.run = button("Run the final test", self.requested.emit)
        self._save = button("Save the predictions…", lambda: self.predictions_requested.emit(self.test))
        buttons = row(self._hold_out, self.run, self._save, STRETCH)
        layout = column(self.warning, self.text, self.scores, self._method, buttons, STRETCH, on=self)
        layout.setContentsMargins(0, 8, 0, 0)

    def reuse_of(self, result: Result) -> Note | None:
        tests, evaluations = self._uses_in(result)[:, result.first.test.ids]
        if tests.any():
            some = "All" if tests.all() else f"{np.count_nonzero(tests):,} of"
            return Note.of("test_rows_reused", _USED_BEFORE, "warning", some=some, times=int(tests.max()))
        return Note.of("test_rows_seen", _SEEN_BEFORE, "warning") if evaluations.any() else None

    def count_use(self, result: Result, test: FinalTest | None) -> None:
        uses = self._uses_in(result)
        uses[1, result.first.real.ids] = 1
        if test is not None:
            uses[0, test.ids] += 1

    def show_test(self, result: Result, test: FinalTest | None) -> None:
        self.test, rows = test, len(result.first.test)
        if test is None:
            waiting = _INTRODUCTION.format(rows=counted(rows, "held-out row"))
            self.text.setText(waiting if rows else _NONE_HELD_OUT)
            warnings = list(filter(None, [self.reuse_of(result)]))
        else:
            self.text.setText(final_test_sentences(test))
            self.scores.fill(final_test_table(test))
            self.scores.fit_height(6)
            self._method.setText(final_test_method(test))
            warnings = test.warnings
        self.warning.setText(" ".join(note.text for note in warnings))
        self.warning.setVisible(bool(warnings))
        self._hold_out.setVisible(not rows)
        self.run.setVisible(bool(rows))
        for part in (self.scores, self._method, self._save):
            part.setVisible(test is not None)

    def _uses_in(self, result: Result) -> np.typing.NDArray[np.int32]:
        source, rows = result.source, result.opened.source_rows
        return self._uses.setdefault(
            (source.path or source.name, source.sheet, rows), np.zeros((2, rows), np.int32)
        )

    def _hold_rows_out(self) -> None:
        self._document.edit(self._document.recipe.with_hold_out(HoldOut().share), "the hold-out")
