"""Shows the tables of figures for a paper: the descriptive statistics, and the row flow."""

from collections.abc import Sequence
from functools import partial

from ...engine.result import Result
from ...messages import Message, Text, tr
from ...numerics.progress import Progress
from ...view_data.descriptives import CATEGORIES_NOTE, NUMBERS_NOTE, descriptives_of
from ...view_data.row_flow import row_flow
from ..grids import ReadOnlyTable
from ..state.document import Document
from ..widgets import button, column, label, row
from .view import View

_Shown = tuple[list[list[Text]], Sequence[Text | None]]
"""These are a table's rows, and the sentences to go under it."""
_MOST_CELLS = 5000
"""Filling a longer table would pause the window."""
_MOST_COLUMNS = 40


class _FiguresView(View):
    def __init__(self, document: Document, name: Text) -> None:
        super().__init__(document)
        self.table = ReadOnlyTable(name)
        self.note = label(style="muted", wrap=True)
        self.copy = button(tr("Copy the table"), self._copy)
        column(self.table, row(self.note, self.copy, spacing=12, grow=self.note), on=self, grow=self.table)

    def _show(self, shown: _Shown) -> None:
        rows, sentences = shown
        self.table.fill(rows)
        self.note.setText(str(Message.join(sentences)))
        self.copy.setEnabled(bool(rows))

    def _copy(self) -> None:
        self.table.copy_all()
        self.document.message_posted.emit(tr("Copied the table. You can paste it into Word or Excel."))


class DescriptivesView(_FiguresView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, tr("Descriptive statistics"))
        self._of_numbers = True
        self._search = ""

    def choose(self, of_numbers: bool, search: str) -> None:
        self._of_numbers = of_numbers
        self._search = search
        self.refresh()

    def show_result(self, result: Result) -> None:
        work = partial(_descriptives, result, self.document.viewed_step, self._of_numbers, self._search)
        self.worker.submit(work, self._show)


class RowFlowView(_FiguresView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, tr("Row flow"))

    def show_result(self, result: Result) -> None:
        self.worker.submit(lambda _progress: (row_flow(result), ()), self._show)


def _descriptives(
    result: Result, step: int | None, of_numbers: bool, search: str, progress: Progress
) -> _Shown:
    names = list(
        dict.fromkeys(
            name
            for stage in (result.opened, result.last)
            for name in stage.columns_found_by(search)
            if name in (stage.real.numbers if of_numbers else stage.real.categories)
        )
    )
    found = descriptives_of(result, step, names[:_MOST_COLUMNS], progress)
    if not (rows := found.number_table() if of_numbers else found.category_table()):
        return [], [
            Message(
                "There is no such numeric feature." if of_numbers else "There is no such categorical feature."
            )
        ]
    last = _MOST_CELLS // len(rows[0])
    is_cut = len(names) > _MOST_COLUMNS or len(rows) > last
    if len(rows) > last:  # The cut comes between two columns, if there are two.
        rows = rows[: next((at for at in range(last, 1, -1) if rows[at][0]), last)]
    cut = Message("Only the first columns are shown. Search for others, or save a report to get them all.")
    return rows, [cut if is_cut else None, *found.notes, NUMBERS_NOTE if of_numbers else CATEGORIES_NOTE]
