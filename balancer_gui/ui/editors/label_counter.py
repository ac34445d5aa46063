"""Counts the rows with each label of some columns, on a worker thread, for the editors that list labels."""

from collections import Counter
from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject

from ...engine.stages.preparer_input import column_in
from ...engine.stages.stage import Stage
from ...numerics.progress import Progress
from ..workers import Worker

_MOST_LABELS = 100_000


class LabelCounter(QObject):
    def __init__(self, parent: QObject, on_change: Callable[[], object]) -> None:
        super().__init__(parent)
        self.counts: dict[str, int] = {}
        """It holds each label's number of rows. The labels are in their own order, or else sorted."""
        self._on_change = on_change
        self._worker = Worker(self)
        self._request: tuple[Stage, list[str]] | None = None

    def load(self, stage: Stage, names: Sequence[str]) -> None:
        present = [name for name in names if name in stage.columns]
        if self._request == (stage, present):
            return
        self._request = stage, present
        if present:
            self._worker.submit(lambda progress: _label_counts(stage, present, progress), self._keep)
        else:
            self._worker.cancel()
            self._keep({})

    def _keep(self, counts: dict[str, int]) -> None:
        if counts != self.counts:
            self.counts = counts
            self._on_change()


def _label_counts(stage: Stage, names: Sequence[str], progress: Progress) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for index, name in enumerate(names):
        for block in filter(len, (stage.real, stage.test, stage.new)):
            progress(index / len(names))
            column = column_in(stage, block, name)
            order = column.natural_order or [label for label in column.declared if label in column.counts]
            counts.update(dict.fromkeys(order, 0) | column.counts)
    return dict(counts.most_common(_MOST_LABELS) if len(counts) > _MOST_LABELS else counts)
