"""The offer to take up work that was left unfinished."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ..state.kept_work import KeptWork, extent_of
from ..state.work_store import Work
from ..widgets import button, column, icon_label, label, row


class UnfinishedBar(QWidget):
    def __init__(self, kept: KeptWork) -> None:
        super().__init__()
        lines = column(on=self)
        lines.setSpacing(0)
        for work in kept.unfinished():
            line = QWidget()
            text = f"You were working on {work.table_input.name}, with {extent_of(work.recipe)}."
            resume = button("Continue", partial(kept.resume, work))
            discard = button("Discard", partial(_discard, work, line))
            row(
                icon_label("info", "Note"), label(text, wrap=True), resume, discard, on=line, margin=6
            ).setStretch(1, 1)
            lines.addWidget(line)


def _discard(work: Work, line: QWidget) -> None:
    work.discard()
    line.hide()
