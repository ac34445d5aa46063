"""Shows the manual's Markdown pages in a dialog, with no browser and no network."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from ...messages import tr
from ..theme import RESOURCES
from ..widgets import Dialog, named, row

PAGES = (
    "first-job",
    "window",
    "preparing",
    "combining",
    "choosing-a-method",
    "evaluating",
    "predicting",
    "results",
    "methods",
    "files",
    "recipes",
    "installing",
    "plugins",
    "writing-a-plugin",
    "architecture",
    "building",
    "performance",
)

_WIDEST_PICTURE = 700


def manual_folder() -> Path:
    """Return the pages' folder, which is beside the icons in a build and docs/ in a checkout."""
    packed = Path(str(RESOURCES / "manual"))
    return packed if packed.is_dir() else packed.parents[2] / "docs"


class ManualDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("Balancer manual"))
        paths = [manual_folder() / f"{name}.md" for name in PAGES]
        self.contents = named(QListWidget(), tr("Contents of the manual"))
        self.page = named(_Page(), tr("Page of the manual"))
        self.contents.setFixedWidth(230)
        self.contents.setSpacing(3)
        self.contents.setWordWrap(True)
        self.contents.addItems([path.read_text("utf-8").partition("\n")[0].lstrip("# ") for path in paths])
        urls = [QUrl.fromLocalFile(path) for path in paths]
        self.contents.currentRowChanged.connect(lambda index: self.page.setSource(urls[index]))
        self.page.anchorClicked.connect(self._follow_link)
        row(self.contents, self.page, on=self, margin=10)
        self.resize(1040, 640)
        self.contents.setCurrentRow(0)

    def _follow_link(self, link: QUrl) -> None:
        if (name := Path(link.path()).stem) in PAGES:
            self.contents.setCurrentRow(PAGES.index(name))


class _Page(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.document().setDocumentMargin(16)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Scale a picture to fit the page, since Markdown cannot say how large it is."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(str(manual_folder() / "pictures" / QUrl(name).fileName()))
        width = int(min(picture.width(), _WIDEST_PICTURE) * self.devicePixelRatio())
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(self.devicePixelRatio())
        return picture
