"""The offer to take up work that was left unfinished."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ...api.phrases import counted
from ..state.recovery import Recovery, UnfinishedWork
from ..widgets import button, column, icon_label, label, row


class UnfinishedBar(QWidget):
    def __init__(self, recovery: Recovery) -> None:
        super().__init__()
        lines = column(on=self)
        lines.setSpacing(0)
        for work in recovery.unfinished():
            line = QWidget()
            steps = counted(len(work.recipe.steps), "step")
            text = f"You were working on {work.table_input.name}, with {steps}."
            resume = button("Continue", partial(recovery.resume, work))
            discard = button("Discard", partial(_discard, work, line))
            row(
                icon_label("info", "Note"), label(text, wrap=True), resume, discard, on=line, margin=6
            ).setStretch(1, 1)
            lines.addWidget(line)


def _discard(work: UnfinishedWork, line: QWidget) -> None:
    work.discard()
    line.hide()
