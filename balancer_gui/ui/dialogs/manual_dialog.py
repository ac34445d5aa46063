"""Shows the manual's Markdown pages in a dialog, with no browser and no network."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTextBrowser, QWidget

from ...languages import current_language
from ...messages import tr
from ..theme import RESOURCES
from ..widgets import Dialog, named, row

GUIDE_PAGES = ("balance", "evaluate", "combine", "score", "report", "glossary")
REFERENCE_PAGES = (
    "window",
    "preparing",
    "combining",
    "choosing-a-method",
    "methods",
    "evaluating",
    "predicting",
    "results",
    "files",
    "recipes",
    "plugins",
    "installing",
    "performance",
)
CONTRIBUTOR_PAGES = ("writing-a-plugin", "translating", "architecture", "building")

_WIDEST_PICTURE = 700


def manual_folder() -> Path:
    """Return the pages' folder, which is beside the icons in a build and docs/ in a checkout."""
    packed = Path(str(RESOURCES / "manual"))
    return packed if packed.is_dir() else packed.parents[2] / "docs"


def guide_page(name: str) -> Path:
    """Return a page of the guide in the current language, or in English if it is not translated."""
    translated = manual_folder() / f"guide-{current_language()}" / f"{name}.md"
    return translated if translated.is_file() else manual_folder() / "guide" / f"{name}.md"


def anchor_of(heading: str) -> str:
    """Return the name that a link gives this heading, by GitHub's rule."""
    return re.sub(r"[^\w\- \u0300-\u036f]", "", heading.strip().lower()).replace(" ", "-")


class ManualDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("Balancer manual"))
        self.contents = named(QListWidget(), tr("Contents of the manual"))
        self.page = named(_Page(), tr("Page of the manual"))
        self._paths: dict[int, Path] = {}
        """This gives the page of each row of the contents that is not a heading."""
        folder = manual_folder()
        self._add_part(tr("Guide"), [guide_page(name) for name in GUIDE_PAGES])
        self._add_part(tr("Reference"), [folder / f"{name}.md" for name in REFERENCE_PAGES])
        self._add_part(
            tr("For plugin authors and contributors"), [folder / f"{name}.md" for name in CONTRIBUTOR_PAGES]
        )
        self.contents.setFixedWidth(250)
        self.contents.setSpacing(2)
        self.contents.setWordWrap(True)
        self.contents.currentRowChanged.connect(self._show_row)
        self.page.anchorClicked.connect(self._follow_link)
        row(self.contents, self.page, on=self, margin=10)
        self.resize(1060, 640)
        # As a window of its own, it can go behind the main one while the analyst follows the guide.
        self.setWindowFlags(Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.winId()
        self.windowHandle().setTransientParent(None)  # type: ignore[arg-type]
        self.contents.setCurrentRow(min(self._paths))

    def _add_part(self, title: str, paths: list[Path]) -> None:
        heading = QListWidgetItem(title, self.contents)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        font = self.contents.font()
        font.setBold(True)
        heading.setFont(font)
        heading.setForeground(self.palette().text())
        for path in paths:
            self._paths[self.contents.count()] = path.resolve()
            self.contents.addItem(path.read_text("utf-8").partition("\n")[0].lstrip("# "))

    def _show_row(self, index: int) -> None:
        if index in self._paths:
            self.page.show_file(self._paths[index])

    def _follow_link(self, link: QUrl) -> None:
        if not link.isRelative():
            return
        current = self._paths[self.contents.currentRow()]
        path = (current.parent / link.path()).resolve() if link.path() else current
        if path.parent.name == "guide":  # The reference links to the English guide.
            path = guide_page(path.stem).resolve()
        for index, listed in self._paths.items():
            if listed == path:
                self.contents.setCurrentRow(index)
                self.page.show_heading(link.fragment(QUrl.ComponentFormattingOption.FullyDecoded))


class _Page(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.document().setDocumentMargin(16)

    def show_file(self, path: Path) -> None:
        self.document().setBaseUrl(QUrl.fromLocalFile(path))
        self.setMarkdown(path.read_text("utf-8"))

    def show_heading(self, anchor: str) -> None:
        """Scroll to this heading, or else to the top. Qt gives Markdown's headings no anchors."""
        document = self.document()
        block = document.begin()
        while block.isValid() and not (
            block.blockFormat().headingLevel() and anchor_of(block.text()) == anchor
        ):
            block = block.next()
        # Qt lays a long page out bit by bit, and cannot scroll further than it has come.
        self.moveCursor(QTextCursor.MoveOperation.End)
        self.setTextCursor(QTextCursor(block if block.isValid() else document.begin()))
        top = document.documentLayout().blockBoundingRect(block).top() if block.isValid() else 0
        self.verticalScrollBar().setValue(int(top))

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Scale a picture to fit the page, since Markdown cannot say how large it is."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(self.document().baseUrl().resolved(QUrl(name)).toLocalFile())
        width = int(min(picture.width(), _WIDEST_PICTURE) * self.devicePixelRatio())
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(self.devicePixelRatio())
        return picture
