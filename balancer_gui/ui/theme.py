"""Defines the light and dark themes, applies one to the application, and loads the icons."""

from dataclasses import asdict, dataclass, replace
from importlib.resources import files
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

RESOURCES = files("balancer_resources")


@dataclass(frozen=True)
class Colours:
    """`paper` is the background of lists and plots, `ink` is for text, and `chosen` marks a selection."""

    window: str
    paper: str
    button: str
    line: str
    ink: str
    muted: str
    accent: str
    chosen: str
    alarm: str
    caution: str
    gain: str
    """It marks a better score. Only a class may be drawn in one of `classes`."""
    classes: tuple[str, ...]
    """These are from Okabe and Ito's and Paul Tol's palettes, which colour-blind readers can tell apart."""


LIGHT = Colours(
    window="#f2f4f7",
    paper="#ffffff",
    button="#fbfcfd",
    line="#d5dae1",
    ink="#1c2430",
    muted="#5c6675",
    accent="#1565b8",
    chosen="#d6e7fa",
    alarm="#b3261e",
    caution="#fdf3dc",
    gain="#3f9100",
    classes=(
        "#0072b2",
        "#e07000",
        "#009e73",
        "#cc79a7",
        "#332288",
        "#999933",
        "#56b4e9",
        "#882255",
        "#117733",
        "#aa4499",
    ),
)
DARK = Colours(
    window="#23272e",
    paper="#191c21",
    button="#323842",
    line="#3d444f",
    ink="#e6e9ee",
    muted="#9fa9b7",
    accent="#2b78cc",
    chosen="#27476b",
    alarm="#ff8a80",
    caution="#40371f",
    gain="#5fdc3c",
    classes=(
        "#4aa3df",
        "#f0a020",
        "#1fbf92",
        "#dd8fbb",
        "#9d93f0",
        "#e0d840",
        "#a8dcf5",
        "#e8664a",
        "#8fc26a",
        "#c46ad0",
    ),
)
PRINT = replace(
    LIGHT,
    line="#c4c4c4",
    ink="#000000",
    muted="#555555",
    gain="#2f6f00",
    classes=(
        "#74b9e7",
        "#9c3d00",
        "#0a9a72",
        "#4d0f38",
        "#d2ccf7",
        "#77771a",
        "#0b3c5d",
        "#e0789f",
        "#a5d98a",
        "#8a2d7c",
    ),
)
"""Figures are printed in these. The classes keep their hues, but differ in lightness too, for greyscale."""

_STYLE = """
#top {{ border-bottom: 1px solid {line}; }}
QMenuBar {{ background: transparent; border: 0; }}
QToolButton {{ border: 1px solid transparent; border-radius: 4px; padding: 3px 5px; }}
QToolButton:hover, QToolButton:focus {{ border-color: {line}; background: {button}; }}
QToolButton:focus {{ border-color: {accent}; }}
QToolButton[tool="true"]:checked {{ background: {chosen}; }}
QPushButton[primary="true"] {{
    background: {accent}; color: white; border: 2px solid {accent}; border-radius: 4px;
    padding: 3px 16px; font-weight: 600;
}}
QPushButton[primary="true"]:hover, QPushButton[primary="true"]:focus {{ border-color: {chosen}; }}
QPushButton[primary="true"]:disabled {{ background: {line}; border-color: {line}; color: {muted}; }}
QPushButton[section="true"] {{
    background: {chosen}; border: 1px solid {accent}; border-radius: 4px; padding: 7px 6px; font-weight: 600;
    outline: 0;
}}
QPushButton[section="true"]:hover {{ background: {accent}; color: white; }}
QPushButton[section="true"]:focus {{ border-width: 2px; padding: 6px 5px; }}
QPushButton[section="true"]:disabled {{ background: {window}; border-color: {line}; }}
QPushButton[link="true"] {{
    border: 1px solid transparent; border-radius: 4px; padding: 3px 5px; text-align: left; outline: 0;
}}
QPushButton[link="true"]:hover {{ border-color: {line}; background: {button}; }}
QPushButton[link="true"]:focus {{ border-color: {accent}; }}
QLabel[textStyle="heading"] {{ font-weight: 600; }}
QLabel[textStyle="title"] {{ font-size: 24pt; font-weight: 600; }}
QLabel[textStyle="figure"] {{ font-size: 18pt; font-weight: 600; }}
#warnings {{ background: {caution}; border-radius: 4px; }}
QLabel[textStyle="notice"] {{ background: {caution}; border-radius: 4px; padding: 3px 8px; }}
#options {{ background: {window}; }}
#dropMark {{ background: {accent}; }}
QLabel[textStyle="muted"] {{ color: {muted}; }}
QLabel[textStyle="alarm"] {{ color: {alarm}; }}
QAbstractItemView, QScrollArea[paper="true"], QTextBrowser {{ border: 1px solid {line}; }}
QAbstractItemView:focus {{ border-color: {accent}; }}
QScrollArea[paper="true"] > QWidget > QWidget[paper="true"] {{ background: {paper}; }}
QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
    border: 1px solid {muted}; background: {paper}; width: 12px; height: 12px;
}}
QRadioButton::indicator:unchecked {{
    border: 1px solid {muted}; border-radius: 7px; background: {paper}; width: 12px; height: 12px;
}}
QCheckBox::indicator:unchecked:disabled {{ border-color: {line}; }}
QCheckBox::indicator:unchecked:focus {{ border: 2px solid {accent}; width: 10px; height: 10px; }}
QHeaderView {{ border: 0; }}
QHeaderView::section {{
    background: {window}; color: {muted}; border: 0; border-bottom: 1px solid {line}; padding: 2px 5px;
}}
QTabWidget::pane {{ border: 0; border-top: 1px solid {line}; }}
QTabBar::tab {{ padding: 6px 12px; border-bottom: 2px solid transparent; color: {muted}; }}
QTabBar::tab:selected {{ border-color: {accent}; color: {ink}; }}
QTabBar::tab:focus {{ background: {chosen}; }}
#plots::pane {{ border: 0; }}
#plots > QTabBar::tab {{
    margin: 5px 2px 0 0; padding: 3px 10px; border: 1px solid transparent; border-radius: 4px;
}}
#plots > QTabBar::tab:selected {{ background: {paper}; border-color: {line}; }}
#plots > QTabBar::tab:focus {{ border-color: {accent}; }}
QSplitter::handle {{ background: {window}; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item {{ border: 0; }}
QToolTip {{ background: {paper}; color: {ink}; border: 1px solid {line}; padding: 4px; }}
"""


def colours() -> Colours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(name: str) -> None:
    app = cast(QApplication, QApplication.instance())
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
    if app.styleSheet() != (style := _STYLE.format(**asdict(theme))):
        if not app.styleSheet():
            app.setStyle("Fusion")
        app.setPalette(_palette(theme))
        app.setStyleSheet(style)


def icon(name: str) -> QIcon:
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


def fading_icon(name: str) -> QIcon:
    """Return an icon that fades when disabled. Qt's own grey is no fainter on a dark background."""
    picture = icon(name)
    faint = QPixmap(48, 48)
    faint.fill(Qt.GlobalColor.transparent)
    with QPainter(faint) as painter:
        painter.setOpacity(0.3)
        picture.paint(painter, faint.rect())
    for side in (16, 18, 32, 36):
        smooth = Qt.TransformationMode.SmoothTransformation
        picture.addPixmap(faint.scaledToWidth(side, smooth), QIcon.Mode.Disabled)
    return picture


def _palette(theme: Colours) -> QPalette:
    Role = QPalette.ColorRole
    palette = QPalette(QColor(theme.button), QColor(theme.window))
    texts = (Role.WindowText, Role.Text, Role.ButtonText, Role.HighlightedText, Role.ToolTipText)
    for roles, colour in (
        ((Role.Base, Role.ToolTipBase), theme.paper),
        ((Role.AlternateBase,), theme.window),
        (texts, theme.ink),
        ((Role.PlaceholderText,), theme.muted),
        ((Role.Highlight, Role.Accent), theme.accent),
        ((Role.HighlightedText,), "#ffffff"),
        ((Role.Link,), theme.accent),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#868e9a"))
    return palette
