"""Shows a bar that offers to continue or discard the work that an earlier session left unsaved."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ...messages import Message, tr
from ..state.kept_work import KeptWork, describe_recipe_size
from ..state.work_store import Work
from ..widgets import button, column, icon_label, label, named, row


class UnfinishedBar(QWidget):
    def __init__(self, kept: KeptWork) -> None:
        super().__init__()
        lines = column(on=self)
        lines.setSpacing(0)
        for work in kept.unfinished():
            line = QWidget()
            template = Message("You have unsaved work on {table} ({extent}).")
            extent = describe_recipe_size(work.recipe)
            text = label(tr(template, table=work.table_input.name, extent=extent), wrap=True)
            resume = button(tr("Continue"), partial(kept.resume, work))
            discard = button(tr("Discard"), partial(_discard, work, line))
            named(resume, tr("Continue the work on {table}", table=work.table_input.name))
            named(discard, tr("Discard the work on {table}", table=work.table_input.name))
            row(icon_label("info", tr("Note")), text, resume, discard, on=line, margin=6).setStretch(1, 1)
            lines.addWidget(line)


def _discard(work: Work, line: QWidget) -> None:
    work.discard()
    line.hide()
