"""The manual, read from the project's own pages, with no browser and no network."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from ..theme import RESOURCES
from ..widgets import named, row

PAGES = (
    "first-job",
    "window",
    "preparing",
    "choosing-a-method",
    "evaluating",
    "methods",
    "files",
    "recipes",
    "installing",
    "writing-a-plugin",
    "architecture",
    "building",
    "performance",
)

_WIDEST_PICTURE = 700


def manual_folder() -> Path:
    """A build copies the pages in beside the icons. A checkout has them in docs/."""
    packed = Path(str(RESOURCES / "manual"))
    return packed if packed.is_dir() else packed.parents[2] / "docs"


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Balancer manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._paths = [manual_folder() / f"{name}.md" for name in PAGES]
        self.contents, self.page = named(QListWidget(), "Pages"), named(_Page(), "Page")
        self.contents.setFixedWidth(230)
        self.contents.setSpacing(3)
        self.contents.addItems(
            [path.read_text("utf-8").partition("\n")[0].lstrip("# ") for path in self._paths]
        )
        self.contents.currentRowChanged.connect(
            lambda at: self.page.setSource(QUrl.fromLocalFile(self._paths[at]))
        )
        self.page.anchorClicked.connect(self._follow)
        row(self.contents, self.page, on=self, margin=10)
        self.resize(1040, 660)
        self.contents.setCurrentRow(0)

    def _follow(self, link: QUrl) -> None:
        if (name := Path(link.path()).stem) in PAGES:
            self.contents.setCurrentRow(PAGES.index(name))


class _Page(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.document().setDocumentMargin(16)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Markdown cannot say how large a picture is, so it is fitted here."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(str(manual_folder() / "pictures" / QUrl(name).fileName()))
        width = int(min(picture.width(), _WIDEST_PICTURE) * self.devicePixelRatio())
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(self.devicePixelRatio())
        return picture
