"""Any figure can be copied or saved, and is then fit for print."""

import re
import xml.etree.ElementTree as ET
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from balancer_gui.ui.dialogs.picture_dialog import PictureDialog
from balancer_gui.ui.dialogs.score_dialog import ScoreDialog
from balancer_gui.ui.plots.printout import Printout
from balancer_gui.ui.theme import PRINT
from tests.prediction.customers import customers, trained
from tests.support import blobs

pytestmark = pytest.mark.slow


def use_menu(analyst, widget, entry, reason=QContextMenuEvent.Reason.Mouse):
    centre = widget.rect().center()
    QApplication.sendEvent(widget, QContextMenuEvent(reason, centre, widget.mapToGlobal(centre)))
    analyst.settle()
    analyst.choose(entry, menu=QApplication.activePopupWidget())


def greys(image):
    image = image.convertToFormat(QImage.Format.Format_Grayscale8)
    return np.array(image.constBits()).reshape(image.height(), -1)[:, : image.width()]


def svg_of(figure, width=16):
    return ET.fromstring(Printout(figure, "svg", width).finish().encoded())


def test_each_format_has_the_chosen_width_which_is_remembered(two_classes, tmp_path):
    for ending in ("png", "svg", "pdf"):
        two_classes.save_plot(tmp_path / f"p.{ending}", 8.5 if ending == "png" else None)
    image = QImage(tmp_path / "p.png")
    assert (image.width(), round(image.dotsPerMeterX() * 0.0254)) == (1004, 300)
    assert ET.parse(tmp_path / "p.svg").getroot().get("width") == "8.5cm"
    pdf = (tmp_path / "p.pdf").read_bytes()
    page = [float(points) for points in re.search(rb"/MediaBox \[0 0 (\S+) (\S+)\]", pdf).groups()]
    assert page == pytest.approx([pixels * 72 / 300 for pixels in image.size().toTuple()], abs=1)
    assert b"/Subtype /Image" not in pdf
    two_classes.menu("Save the plot")
    dialog = two_classes.dialog(PictureDialog)
    assert (dialog.file_format.currentData(), dialog.usual_width.currentText()) == ("pdf", "One column")
    two_classes.will_choose(tmp_path / "p.jpg")
    two_classes.click(dialog.save)
    assert "ends in .png, .svg or .pdf" in two_classes.message()
    assert not (tmp_path / "p.jpg").exists()


def test_a_figure_is_the_same_in_any_window_and_theme(two_classes):
    figure = two_classes.space.scatter.figure
    light = Printout(figure).finish().image
    two_classes.window.resize(1100, 640)
    two_classes.menu("Dark theme")
    assert Printout(figure).finish().image == light
    for width in (8.5, 16, 25):
        (pixels,) = {text.get("font-size") for text in svg_of(figure, width).iterfind(".//{*}text")}
        assert 8 <= float(pixels) * 72 / 96 <= 10


def test_a_right_click_or_the_menu_key_copies_and_saves(two_classes, tmp_path):
    space = two_classes.space
    legend = space.scatter.figure.legend
    QTest.mouseClick(legend, Qt.MouseButton.RightButton, pos=legend.places[0].center())
    assert not legend.hidden
    two_classes.settle()
    if menu := QApplication.activePopupWidget():
        menu.close()
    keyboard = QContextMenuEvent.Reason.Keyboard
    plot = space.scatter.figure.plots[1]
    for widget, figure, *reason in (
        (plot.viewport(), space.scatter.figure),
        (plot, space.scatter.figure, keyboard),
        (space.recipe.classes.chart, space.recipe.classes.chart, keyboard),
    ):
        QApplication.clipboard().clear()
        use_menu(two_classes, widget, "Copy the figure", *reason)
        assert QApplication.clipboard().image() == Printout(figure).finish().image
    dialog = ScoreDialog(two_classes.window, two_classes.document, trained(customers()).facts)
    dialog.open()
    use_menu(two_classes, dialog.drivers, "Save the figure")
    two_classes.save_plot(tmp_path / "drivers.svg")
    assert ">tenure<" in (tmp_path / "drivers.svg").read_text()


def test_long_names_of_thirty_classes_are_whole_in_one_column(analyst, tmp_path):
    name = "<b>x</b> is the amount that a member spent in the last year, in euros a month"
    labels = [f"<i>{number}</i> is a class with a rather long name, as surveys have" for number in range(30)]
    x, y = np.random.default_rng(0).normal(size=(2, 300))
    pd.DataFrame({name: x, "y": y, "label": labels * 10}).to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    space = analyst.space
    for figure, whole in (
        (space.scatter.figure, [name, labels[0]]),
        (space.recipe.classes.chart, labels),
        (analyst.tab(space.distributions).figure, [name, labels[0]]),
    ):
        text = "".join(
            "".join(part.text or "" for part in svg_of(figure, 8.5).iterfind(".//{*}text")).split()
        )
        assert [wanted for wanted in whole if "".join(wanted.split()) not in text] == []
        grey = greys(Printout(figure, "png", 8.5).finish().image)
        assert min(grey[[0, -1]].min(), grey[:, [0, -1]].min()) == 255, "Something touches the edge."


def test_the_first_classes_differ_in_lightness():
    levels = []
    for colour in PRINT.classes[:5]:
        swatch = QImage(4, 4, QImage.Format.Format_RGB32)
        swatch.fill(QColor(colour))
        levels.append(int(greys(swatch)[0, 0]))
    assert min(abs(one - other) for one, other in combinations(levels, 2)) >= 25
    assert levels[0] - levels[1] >= 75


def test_density_is_printed_as_markers_with_each_class_in_its_share(analyst, tmp_path):
    x, y, lot = np.random.default_rng(0).random((3, 100_000))
    pd.DataFrame({"x": x, "y": y, "label": np.where(lot < 0.2, "b", "a")}).to_parquet(tmp_path / "t.parquet")
    analyst.open(tmp_path / "t.parquet")
    assert analyst.space.scatter.scene.pictures[1].frame.rasters
    drawing = svg_of(analyst.space.scatter.figure)
    assert drawing.find(".//{*}image") is None
    shapes = {f"#{path.get('id')}": path for path in drawing.iterfind(".//{*}path[@id]")}
    used = [shapes[use.get("{http://www.w3.org/1999/xlink}href")] for use in drawing.iterfind(".//{*}use")]
    kinds = [(shape.get("fill"), "C" in shape.get("d")) for shape in used]
    assert set(kinds) == {(PRINT.classes[0], True), (PRINT.classes[1], False)}
    assert kinds.count((PRINT.classes[1], False)) / len(kinds) == pytest.approx(0.2, abs=0.02)


def test_equal_scales_stay_equal(analyst, tmp_path):
    table = blobs((30, 10))
    table.to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    analyst.space.scatter.display.equal_scales.click()
    analyst.settle()
    uses = svg_of(analyst.space.scatter.figure, 8.5).iterfind(".//{*}use")
    drawn = [[float(use.get("x")), float(use.get("y"))] for use in uses]
    across, up = np.ptp(drawn, axis=0) / np.ptp(analyst.points(), axis=0)
    assert across == pytest.approx(up, rel=0.01)
