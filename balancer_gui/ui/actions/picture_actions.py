"""Copies a figure to the clipboard, or saves it to a file, laid out for print.

The plotting modules are imported on first use, so that the first window need not wait for them.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.preferences import PictureFormat
from ...messages import Message, tr
from ...numerics.progress import Progress
from ...tables.writing.atomic_files import atomic_write
from ..dialogs.picture_dialog import FORMATS, PictureDialog
from ..dialogs.standard_dialogs import ask_to_save, warn
from ..picture_requests import PictureRequests
from ..state.document import Document
from .background_writer import BackgroundWriter

if TYPE_CHECKING:
    from ..plots.printout import Printout
    from ..workspace import Workspace

_NOT_A_PICTURE = Message("Cannot save '{name}' as a picture. Use a name that ends in .png, .svg or .pdf.")


class PictureActions(QObject):
    """Each action takes a figure. Without one, it takes the figure that the workspace shows."""

    def __init__(
        self,
        window: QWidget,
        document: Document,
        writer: BackgroundWriter,
        workspace: Callable[[], "Workspace"],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._document = document
        self._writer = writer
        self._workspace = workspace
        self._requests = PictureRequests(self)
        self._requests.copy_requested.connect(self.copy)
        self._requests.save_requested.connect(self.save)

    def copy(self, figure: QWidget | None = None) -> None:
        from ..plots.printout import Printout

        def put_on_clipboard(printout: Printout) -> None:
            QApplication.clipboard().setImage(printout.image)
            self._document.message_posted.emit(tr("Copied the plot."))

        self._with_figure(figure, lambda shown: self._draw(Printout(shown), put_on_clipboard))

    def save(self, figure: QWidget | None = None) -> None:
        parent = figure.window() if figure else self._window
        dialog = PictureDialog(parent, self._document.preferences)
        dialog.ask(partial(self._choose_file, parent, figure))

    def _choose_file(
        self, parent: QWidget, figure: QWidget | None, chosen: PictureFormat, width: float
    ) -> None:
        from ..plots.printout import Printout

        stem = self._document.stem if self._document.result else "model"
        types = [(FORMATS[chosen], f"*.{chosen}")]
        name = f"{stem}-figure.{chosen}"
        if not (path := ask_to_save(parent, self._document, "pictures", tr("Save the figure"), types, name)):
            return
        # A typed ending wins, so that a file always holds what its name says.
        if typed := next((ending for ending in FORMATS if path.suffix.lower() == f".{ending}"), None):
            write = partial(self._write, path)
            self._with_figure(figure, lambda shown: self._draw(Printout(shown, typed, width), write))
        else:
            warn(parent, tr(_NOT_A_PICTURE, name=path.name))

    def _with_figure(self, figure: QWidget | None, use: Callable[[QWidget], None]) -> None:
        if figure is None:
            self._workspace().with_picture(use)
        else:
            use(figure)

    def _draw(self, printout: "Printout", then: Callable[["Printout"], None]) -> None:
        # An empty task between the steps lets the window respond, and lets Cancel stop the drawing.
        if printout.advance():
            self._writer.enqueue(
                lambda _: None, tr("Drawing the figure"), lambda _: self._draw(printout, then)
            )
        else:
            then(printout)

    def _write(self, path: Path, printout: "Printout") -> None:
        sources = self._document.sources

        def work(_progress: Progress) -> None:
            with atomic_write(path, sources) as file:
                file.write(printout.encoded())

        self._writer.write(path, work, tr("Saved the plot to {name}.", name=path.name))
