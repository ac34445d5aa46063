import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QToolTip, QWidget

from balancer_gui.ui.plots.plot import tick_text
from tests.support import DATA, EXAMPLES, GYM, TWO_CLASSES, blobs
from tests.ui.analyst import cells, spin


@pytest.fixture
def two_classes(analyst):
    analyst.press("Two classes")
    return analyst


def plots(analyst):
    return analyst.space.scatter.figure.plots


def places(item):
    return np.column_stack(item.getData())


def listed(table, position):
    return [table.model.index(row, position).data() for row in range(table.model.rowCount())]


def test_clicking_a_new_row_shows_its_seed_two_neighbours_and_the_box(two_classes):
    analyst, after = two_classes, plots(two_classes)[1]
    row = analyst.points(part="new")[0]
    analyst.click_point(*row)
    first_parent, chosen = places(after.family["parents"]).tolist()
    assert first_parent == [2000, 20]
    assert places(after.family["neighbours"]).tolist() == [[4000, 30], [6000, 25]]
    assert chosen in [[4000, 30], [6000, 25]]
    corners = {tuple(corner) for corner in places(after.region).tolist()}
    assert corners == {(x, y) for x in (first_parent[0], chosen[0]) for y in (first_parent[1], chosen[1])}
    assert "grew from row 18" in analyst.space.scatter.caption.text()


def test_clicking_a_real_row_shows_what_grew_from_it(two_classes):
    two_classes.click_point(2000, 20, plot=0)
    assert places(plots(two_classes)[1].family["children"]).tolist() == [
        two_classes.points(part="new")[0].tolist()
    ]
    assert two_classes.space.scatter.caption.text() == "Row 18: real. 1 new row grew from it."


def test_a_removed_row_is_drawn_with_the_step_that_removed_it(analyst):
    analyst.open(TWO_CLASSES)
    analyst.add("drop_duplicates")
    assert analyst.points(part="removed").tolist() == [[12000, 65]]
    table = analyst.tab(analyst.space.table)
    analyst.pick(table.origin, "Removed rows")
    title = analyst.result.outcomes[0].title
    assert listed(table, 1) == [f"removed by {title}"]
    analyst.click_row(table.grid, 0)
    assert f"Row 17: real, removed by {title}." in analyst.tab(analyst.space.scatter).caption.text()


def test_selection_is_linked_between_both_plots_and_the_table(two_classes):
    analyst = two_classes
    analyst.drag((19000, 45), (28500, 27), Qt.KeyboardModifier.ShiftModifier)
    for plot in plots(analyst):
        assert sorted(places(plot.selected)[:, 0]) == [20000, 25000, 28000]
    table = analyst.tab(analyst.space.table)
    analyst.click(table.only_selected)
    assert listed(table, 0) == ["3", "6", "8"]
    analyst.click(table.copy_button)
    assert QApplication.clipboard().text() == "X\tY\tLABEL\n25000\t30\tA\n20000\t40\tA\n28000\t35\tA\n"


def test_the_table_sorts_and_filters(two_classes):
    table = two_classes.tab(two_classes.space.table)
    two_classes.pick(table.classes, "B")
    two_classes.pick(table.origin, "Real rows")
    two_classes.click_row(table.grid, 0, 3)
    table.grid.horizontalHeader().setSortIndicator(3, Qt.SortOrder.DescendingOrder)
    two_classes.settle()
    assert listed(table, 3) == ["65", "65", "60", "40", "40", "30", "25", "20"]
    two_classes.pick(table.origin, "New rows")
    assert listed(table, 1) == ["synthetic"] * 8


def test_the_legend_hides_classes_and_origins(two_classes):
    two_classes.press("Show A")
    assert (len(two_classes.points(0)), len(two_classes.points(1))) == (8, 16)
    two_classes.press("Show Real")
    assert (len(two_classes.points(0)), len(two_classes.points(1))) == (0, 8)


def test_the_plots_do_not_jump_when_the_legend_changes(two_classes):
    resized = []
    plots(two_classes)[0].box.sigResized.connect(resized.append)
    two_classes.press_key(two_classes.space.steps.list, Qt.Key.Key_Space)
    assert set(two_classes.space.scatter.figure.legend.entries) == {0, 1}
    assert resized == []


def test_the_view_is_shared_and_kept_until_the_units_change(two_classes):
    analyst, (before, after) = two_classes, plots(two_classes)
    whole = after.view
    analyst.drag((20000, 50), (15000, 60))
    moved = after.view
    assert moved.left == pytest.approx(whole.left + 5000, rel=0.05)
    assert before.view == pytest.approx(moved)
    analyst.type(analyst.editor("k").box, 3)
    assert after.view == pytest.approx(moved)
    analyst.add("min_max")
    assert -1 < after.view.left < 0 < 1 < after.view.right < 2


def test_choosing_a_step_shows_the_table_around_it(two_classes):
    two_classes.add("min_max")
    two_classes.click_row(two_classes.space.steps.list, 1)
    assert (len(two_classes.points(0)), two_classes.points(0).max(), two_classes.points(1).max()) == (
        28,
        28000,
        1,
    )
    two_classes.click_row(two_classes.space.steps.list, 0)
    assert (len(two_classes.points(0)), two_classes.points(1).max()) == (20, 28000)


def test_axes_are_the_best_pair_any_columns_or_components(analyst):
    analyst.open(GYM)
    scatter = analyst.space.scatter
    assert scatter.scene.choices == ("visits_a_month", "distance_km")
    analyst.pick(scatter.x_axis, "plan")
    x = analyst.points()[:, 0]
    assert set(np.rint(x)) == {0, 1, 2}
    assert len(set(x)) > 1900
    analyst.pick(scatter.preset, "Principal components")
    assert abs(np.corrcoef(analyst.points().T)[0, 1]) < 1e-6


def test_balancing_moves_the_boundary_towards_the_large_class(analyst, tmp_path):
    blobs([900, 60]).to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    analyst.add("smote")
    analyst.click(analyst.space.scatter.boundary)
    now, earlier = plots(analyst)[1].boundaries
    assert now.isVisible()
    assert earlier.isVisible()
    assert sum(now.getPos()) < sum(earlier.getPos()) - 1


def test_a_large_table_is_drawn_by_density_and_zooming_brings_markers_back(analyst, tmp_path):
    frame = blobs([60_000, 40], apart=0)
    frame.to_parquet(tmp_path / "t.parquet")
    analyst.open(tmp_path / "t.parquet")
    after = plots(analyst)[1]
    assert after.picture.frame.rasters[0].counts.sum() == 60_000
    assert len(analyst.points()) == 40  # The small class is never hidden.
    far = frame["x0"].idxmax()
    analyst.click_point(*frame.loc[far, ["x0", "x1"]])
    assert analyst.document.selection.tolist() == [far]
    for _ in range(14):
        QTest.keyClick(after, Qt.Key.Key_Plus)
    analyst.settle()
    assert after.density.image is None
    assert len(analyst.points()) == after.view.holds(frame["x0"], frame["x1"]).sum() > 100


def test_the_outlier_advice_and_its_remedy(analyst):
    analyst.press("One outlier")
    assert "'Boy' has an outlier, 300" in analyst.notes()
    analyst.click(
        next(b for b in analyst.space.notes.findChildren(QAbstractButton) if b.text().endswith(" first"))
    )
    assert [step.method for step in analyst.result.recipe.steps] == ["clip", "min_max"]
    axis = plots(analyst)[1].view
    assert np.ptp(np.sort(analyst.points()[:, 0])[:-1]) > (axis.right - axis.left) / 2
    assert "has an outlier" not in analyst.notes()
    analyst.menu("Height and salary")
    assert "has an outlier" not in analyst.notes()


def test_dismissed_advice_stays_away(analyst):
    analyst.open(EXAMPLES / "height-salary.csv")
    assert "would swamp" in analyst.notes()
    analyst.press("Dismiss this advice")
    analyst.add("fill_missing")
    assert "would swamp" not in analyst.notes()


def test_histograms_set_real_against_new(two_classes):
    view = two_classes.tab(two_classes.space.distributions)
    two_classes.pick(view.column, "Y")
    assert [(s.part, s.counts.sum()) for s in view.shown.histograms[1].series] == [
        ("real", 12),
        ("real", 8),
        ("new", 8),
    ]
    assert cells(view.summary)[2] == ["Before", "B", "real", "8", "0", "43.125", "16.944", "20", "40", "65"]


def test_compare_normalisers_shows_the_nine_published_columns(analyst):
    analyst.open(DATA / "five-values.csv")
    view = analyst.tab(analyst.space.distributions)
    analyst.click(view.compare)
    shown = np.array([[float(cell or "nan") for cell in row] for row in cells(view.gallery.values)[1:]]).T
    cases = json.loads((DATA / "normaliser-figures.json").read_text())
    cases = [case for case in cases if np.ravel(case["input"]).tolist() == [-1, 0, 1000, 1005, 2000]]
    assert len(cases) == 9
    for case in cases:
        assert np.isclose(shown, np.ravel(case["expected"]), rtol=1e-5, atol=1e-6).all(axis=1).any(), case[
            "id"
        ]
    analyst.press("Use Binning, zero kept")
    assert analyst.result.last.real.number_matrix()[:, 0].tolist() == [-0.25, 0, 0.25, 0.5, 0.75]


def test_markup_in_names_stays_text_in_the_window_pictures_and_report(analyst, tmp_path):
    frame = blobs([30, 10]).rename(columns={"x0": "<b>x</b>"}).replace({"b": "<script>", "a": "R&D"})
    frame.to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    assert "'<script>' has 10 rows" in analyst.notes()
    analyst.add("smote")
    after = plots(analyst)[1]
    assert after.plotItem.getAxis("bottom").label.toPlainText().strip() == "<b>x</b>"
    for text in analyst.window.findChildren(QLabel):
        assert "<" not in text.text() or text.textFormat() == Qt.TextFormat.PlainText
    assert [entry.text() for entry in analyst.space.scatter.figure.legend.entries.values()][:2] == [
        "R&&D",
        "<script>",
    ]
    spin(0.03)
    QTest.mouseMove(after.viewport(), analyst.pixel(*frame[frame["label"] == "<script>"].iloc[0, :2]))
    spin(0.03)
    hovered = QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
    assert "<b>x</b>" in hovered
    assert "<script>" in hovered

    analyst.will_choose(tmp_path / "p.svg", tmp_path / "p.png", tmp_path / "r.html")
    for action in ("Save the plots", "Save the plots", "Save a report"):
        analyst.menu(action)
    assert {"<b>x</b>", "<script>", "R&D"} <= {
        text.strip() for text in ET.parse(tmp_path / "p.svg").getroot().itertext()
    }
    analyst.menu("Copy the plots")
    assert (
        QImage(tmp_path / "p.png").size()
        == QApplication.clipboard().image().size()
        == analyst.space.scatter.figure.size() * 2
    )
    report = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in report
    assert "&lt;script&gt;" in report
    assert "<script" not in report


def test_every_control_has_a_name_and_is_reached_by_tab(two_classes):
    space = two_classes.space
    for at in range(space.tabs.count()):
        two_classes.tab(space.tabs.widget(at))
        reached = set()
        for _ in range(70):
            two_classes.window.focusNextChild()
            reached.add(two_classes.window.focusWidget())
        for widget in space.findChildren(QWidget):
            inner = (
                widget.objectName().startswith("qt_")
                or widget.focusProxy()
                or widget.parent().focusProxy() is widget
            )
            if (
                widget.isVisible()
                and widget.isEnabled()
                and widget.focusPolicy() != Qt.FocusPolicy.NoFocus
                and not inner
            ):
                if isinstance(widget, QLabel) or widget.parent().inherits("QGraphicsView"):
                    continue
                assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), (
                    widget
                )
                assert widget in reached, widget.accessibleName()


def test_it_fits_a_small_screen(analyst):
    analyst.open(GYM)
    analyst.add("smote")
    least = analyst.window.minimumSizeHint()
    assert least.width() <= 1280
    assert least.height() <= 680
    assert analyst.buttons("Export…")[0].window().menuWidget().height() < 50


def test_a_picture_asked_for_from_another_tab_shows_the_present_table(two_classes, tmp_path):
    two_classes.tab(two_classes.space.table)
    two_classes.open(GYM)
    two_classes.will_choose(tmp_path / "p.svg")
    two_classes.menu("Save the plots")
    assert "visits_a_month" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize("offset", [0, 10**9])
def test_an_svg_drawing_has_each_mark_where_the_window_has_it(analyst, tmp_path, offset):
    table = blobs((30, 10))
    table[["x0", "x1"]] += offset
    table.to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    analyst.add("smote")
    analyst.click(analyst.space.scatter.boundary)
    analyst.click_point(*analyst.points(part="new")[0])
    analyst.will_choose(tmp_path / "p.svg", tmp_path / "h.svg")
    analyst.menu("Save the plots")
    drawing, after = ET.parse(tmp_path / "p.svg"), plots(analyst)[1]
    drawn = np.array([[float(use.get("x")), float(use.get("y"))] for use in drawing.iterfind(".//{*}use")])
    for point in analyst.points():
        seen = analyst.pixel(*point) + after.pos()
        assert np.abs(drawn - seen.toTuple()).max(axis=1).min() <= 1

    analyst.tab(analyst.space.distributions)
    analyst.menu("Save the plots")
    for name in ("p.svg", "h.svg"):
        for group in ET.parse(tmp_path / name).iterfind(".//{*}g[@transform]"):
            if len(group) and group.get("stroke") != "none":
                a, b, c, d, *_ = map(float, group.get("transform")[7:-1].split(","))
                assert np.hypot([a, c], [b, d]) == pytest.approx(1), "Some viewers would scale this stroke."


@pytest.mark.parametrize(
    ("value", "spacing", "text"),
    [
        (0.1 + 0.2, 0.1, "0.3"),
        (-1e-17, 0.1, "0"),
        (0.0002, 0.0001, "0.0002"),
        (250_000, 50_000, "250000"),
        (1_500_000, 500_000, "1.5M"),
        (1e9 + 2, 1, "1000000002"),
        (123456.5, 0.5, "123456.5"),
        (1.0000002e20, 1e13, "1.0000002e+20"),
        (3e-9, 1e-9, "3e-09"),
    ],
)
def test_ticks_have_the_digits_that_tell_them_apart(value, spacing, text):
    assert tick_text(value, spacing) == text


def test_a_table_of_one_category_gets_no_boundary_and_no_normalisers(analyst, tmp_path):
    (tmp_path / "t.csv").write_text("colour,label\n" + "red,a\nred,a\nblue,a\nred,b\nblue,b\n" * 4)
    analyst.open(tmp_path / "t.csv")
    analyst.click(analyst.space.scatter.boundary)
    assert not any(line.isVisible() for plot in plots(analyst) for line in plot.boundaries)
    assert "an axis is the target" in analyst.space.scatter.caption.text()
    assert not analyst.tab(analyst.space.distributions).compare.isEnabled()
