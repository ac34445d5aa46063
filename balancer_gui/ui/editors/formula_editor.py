"""The editor for a formula: a box or a condition builder, over its first results."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...api.context import Context
from ...api.formula import Formula
from ...batches.batch import Batch
from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.batches import ColumnsIn, column_in
from ...engine.stages.block import Block
from ...engine.stages.lookup import shown
from ...engine.stages.stage import Stage
from ...formulas.functions import FUNCTIONS
from ...formulas.mistakes import FormulaMistake
from ...messages import Refusal, UnknownColumns, counted, rounded, shortened
from ...numerics.progress import Progress
from ..timers import single_shot_timer
from ..widgets import STRETCH, button, column, label, row
from ..workers import Worker
from .basic_editors import Editor
from .condition_builder import ConditionBuilder
from .formula_box import FormulaBox
from .typed_values import as_typed

_FIRST_ROWS = 5
_PREVIEW_AFTER_MS = 120
_TOO_MUCH = "The builder cannot show this formula. A condition that you build here replaces it."


@dataclass(frozen=True)
class FormulaPreview:
    text: str = ""
    is_mistake: bool = False
    place: tuple[int, int] | None = None


def preview_of(text: str, stage: Stage, progress: Progress) -> FormulaPreview:
    formula, context = Formula(text), Context(progress=progress)
    blocks = [stage.real, *filter(len, (stage.test, stage.new))]
    try:
        names = formula.reads(ColumnsIn(stage, stage.real))
        parts = [formula.values(_batch(stage, block, names), context) for block in blocks]
    except FormulaMistake as mistake:
        return FormulaPreview(str(mistake), True, (mistake.start, mistake.end))
    except Refusal as refusal:
        return FormulaPreview(str(refusal), True)
    return FormulaPreview(_summary(parts))


def _batch(stage: Stage, block: Block, names: list[str]) -> Batch:
    return Batch(
        len(block), (), {name: column_in(stage, block, name) for name in names if name in stage.columns}
    )


def _summary(parts: list[pa.Array]) -> str:
    rows, gaps = sum(map(len, parts)), sum(part.null_count for part in parts)
    if not rows:
        return "The table has no rows at this step."
    first = parts[0][:_FIRST_ROWS]
    if pa.types.is_floating(first.type):
        cells = ["" if value is None else rounded(value, 5) for value in first.to_pylist()]
    else:
        cells = shown(pa.chunked_array([first]))
    lines = ["First rows: " + "; ".join(shortened(cell, 20) or "(empty)" for cell in cells)]
    if pa.types.is_boolean(first.type):
        true = sum(pc.sum(part, min_count=0).as_py() for part in parts if part.type == first.type)
        empty = f", and empty for {gaps:,}" if gaps else ""
        lines.insert(0, f"True for {true:,} of {counted(rows, 'row')}{empty}.")
    elif gaps:
        lines.append(f"Empty for {gaps:,} of {counted(rows, 'row')}.")
    return "\n".join(lines)


class FormulaEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._is_condition = option.names == "rows"
        self._text: str | None = None
        """The recipe's formula."""
        self._stage: Stage | None = None
        self._replaces = False
        """The builder is on show, and has yet to replace a formula that it cannot read."""
        self._column_fate = ""
        """The step's own word on a column that is not there, since it knows the other steps."""
        self._mistakes = deque[str](maxlen=50)
        self._worker = Worker(self)
        self._preview_timer = single_shot_timer(self, _PREVIEW_AFTER_MS)
        self._preview_timer.timeout.connect(self._start_preview)
        self.switch = button("", self._switch)
        self.builder, self.box = ConditionBuilder(), FormulaBox(str(option.title))
        self.box.setPlaceholderText(str(option.blank or "Type [ for a column, or a function's first letters"))
        self.results, self.mistake = label(wrap=True), label("", "alarm", wrap=True)
        self.usage = label("", "muted", wrap=True)
        heading = row(label(str(option.title)), self.builder.join, STRETCH, self.builder.add, self.switch)
        column(heading, self.builder, self.box, self.mistake, self.results, self.usage, on=self).setSpacing(3)
        for part in (self.mistake, self.results, self.usage):
            part.hide()
        self.box.edited.connect(self._preview_timer.start)
        self.box.committed.connect(lambda: self._commit(self.box.toPlainText()))
        self.box.cursorPositionChanged.connect(self._show_usage)
        self.builder.edited.connect(self._preview_timer.start)
        self.builder.committed.connect(self._commit_built)
        self._use_builder(self._is_condition)

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        if stage is not self._stage:
            self._stage, self.box.columns = stage, list(stage.columns)
            self.builder.follow(stage)
            self._start_preview()

    def display(self, value: Any, outcome: Outcome | None) -> None:
        text = as_typed(value)
        fate = (outcome.error or "") if outcome and isinstance(outcome.refusal, UnknownColumns) else ""
        if fate != self._column_fate:
            self._column_fate = str(fate)
            self._start_preview()
        if text == self._text or self.box.pause.isActive() or self.builder.typing:
            return
        may_build = self._text is None or self._building
        self._text, self._replaces = text, False
        self.box.show_text(text)
        fits = self.builder.fill(text)
        self._use_builder(may_build and fits and (self._is_condition or self._building or bool(text.strip())))
        self._start_preview()

    def explains(self, error: str) -> bool:
        """The step's error may be that of a mistake which has just been put right."""
        unfinished = self._building and not self._text
        return unfinished or bool(self.mistake.text()) or any(told in error for told in self._mistakes)

    def invite(self) -> None:
        if not self._building:
            self.box.setFocus()
        elif (first := self.builder.rows[0]).value.text():
            first.value.setFocus()
            first.value.selectAll()
        else:
            first.column.setFocus()

    def _use_builder(self, on: bool) -> None:
        self._building = on
        self.builder.setVisible(on)
        self.box.setVisible(not on)
        self.switch.setText("Formula" if on else "Builder")
        self.switch.setToolTip(
            "Type a formula" if on else "Build a condition from column, comparison and value"
        )
        self._show_usage()

    def _switch(self) -> None:
        self.box.pause.end()
        for one in self.builder.rows:
            one.value.pause.end()
        text = self._text or ""
        self._replaces = not self.builder.fill(text) and not self._building
        self.box.show_text(text)
        self._use_builder(not self._building)
        self._start_preview()
        self.invite()

    def _commit_built(self) -> None:
        if not self.builder.mistake and (self.builder.formula or not self._replaces):
            self._replaces = False
            self._commit(self.builder.formula)

    def _commit(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.changed.emit(text)

    def _typed(self) -> str:
        return self.builder.formula if self._building else self.box.toPlainText()

    def _start_preview(self) -> None:
        self._preview_timer.stop()
        text, stage = self._typed(), self._stage
        self._worker.cancel()
        if self._building and self.builder.mistake:
            self._show(FormulaPreview(self.builder.mistake, is_mistake=True))
        elif self._replaces and not text:
            self._show(FormulaPreview(_TOO_MUCH))
        elif self._building and not text:
            self._show(FormulaPreview("Choose a column, a comparison and a value."))
        elif stage is None or not text.strip():
            self._show(FormulaPreview())
        else:
            self._worker.submit(
                lambda progress: preview_of(text, stage, progress),
                lambda preview: self._show(preview) if text == self._typed() else None,
                lambda reason: self._show(FormulaPreview(reason, is_mistake=True)),
            )

    def _show(self, preview: FormulaPreview) -> None:
        if preview.is_mistake and self._column_fate and self._typed() == self._text:
            preview = replace(preview, text=self._column_fate)
        if preview.is_mistake and preview.text:
            self._mistakes.append(preview.text)
        for part, is_on in ((self.mistake, preview.is_mistake), (self.results, not preview.is_mistake)):
            part.setText(preview.text if is_on else "")
            part.setVisible(bool(part.text()))
        self.box.mark(None if self._building else preview.place)
        self.explained.emit()

    def _show_usage(self) -> None:
        name = None if self._building else self.box.function
        self.usage.setText(f"{FUNCTIONS[name].usage}: {FUNCTIONS[name].help}" if name else "")
        self.usage.setVisible(name is not None)
