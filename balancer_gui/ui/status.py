"""The status bar: the table's size, the latest news, and progress with Cancel."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QWidget

from ..api.phrases import counted
from .state.document import Document
from .widgets import button, label, named, row, tip
from .workers import Worker


class Activity(QWidget):
    """Progress and Cancel for the first of these workers that is busy. Quick work never shows it."""

    def __init__(self, workers: Sequence[tuple[Worker, Callable[[], None]]]) -> None:
        super().__init__()
        self._workers = workers
        self.doing = label(look="muted")
        self.bar = named(QProgressBar(maximum=1000, textVisible=False), "Progress")
        self.bar.setFixedSize(160, 12)
        self.cancel_button = button("Cancel", self.cancel)
        row(self.doing, self.bar, self.cancel_button, on=self)
        keep_room = self.sizePolicy()
        keep_room.setRetainSizeWhenHidden(True)
        self.setSizePolicy(keep_room)
        self._timer = QTimer(self, interval=150)
        self._timer.timeout.connect(self._show_progress)
        for worker, _ in workers:
            worker.busy_changed.connect(self._watch)
        self.hide()

    def cancel(self) -> None:
        next((cancel for worker, cancel in self._workers if worker.busy), lambda: None)()

    def _watch(self) -> None:
        if not any(worker.busy for worker, _ in self._workers):
            self._timer.stop()
            self.doing.clear()
            self.hide()
        elif not self._timer.isActive():
            self._timer.start()

    def _show_progress(self) -> None:
        share, doing = next((worker.progress for worker, _ in self._workers if worker.busy), (0, ""))
        self.doing.setText(f"{doing[:50]}…")
        self.bar.setValue(int(share * 1000))
        self.show()


class StatusBar(QStatusBar):
    def __init__(self, document: Document, activity: Activity) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document, self.activity = document, activity
        self.rows, self.news = label(), label(look="muted")
        self.news.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setContentsMargins(8, 0, 6, 0)
        self.addWidget(self.rows)
        self.addWidget(self.news, 1)
        self.addPermanentWidget(activity)
        activity.hide()
        document.result_changed.connect(self._show_size)
        document.recipe_changed.connect(self.news.clear)
        document.told.connect(self.tell)

    def tell(self, news: str) -> None:
        self.news.setText(f"   {news}")
        self.news.setToolTip(tip(news))

    def _show_size(self) -> None:
        if (result := self._document.result) is not None:
            last = result.last
            parts = [(last.new, "new"), (last.removed, "removed"), (last.test, "held out")]
            details = ", ".join(f"{len(block):,} {what}" for block, what in parts if len(block))
            size = counted(len(last), "row")
            self.rows.setText(f"{len(result.table):,} → {size} ({details})" if details else size)
