"""The Scatter tab is used by clicks, drags and keys."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support import GYM, TWO_CLASSES, blobs

pytestmark = pytest.mark.slow


def plots(analyst):
    return analyst.space.scatter.figure.plots


def places(item):
    return np.column_stack(item.getData())


def listed(table, position):
    return [table.model.index(row, position).data() for row in range(table.model.rowCount())]


def test_clicking_a_new_row_shows_its_parent_two_neighbours_and_the_box(two_classes):
    analyst = two_classes
    after = plots(two_classes)[1]
    row = analyst.points(part="new")[0]
    analyst.click_point(*row)
    first_parent, chosen = places(after.family["parents"]).tolist()
    assert first_parent == [2000, 20]
    assert places(after.family["neighbours"]).tolist() == [[4000, 30], [6000, 25]]
    assert chosen in [[4000, 30], [6000, 25]]
    corners = {tuple(corner) for corner in places(after.region).tolist()}
    assert corners == {(x, y) for x in (first_parent[0], chosen[0]) for y in (first_parent[1], chosen[1])}
    assert "comes from row 18" in analyst.space.scatter.caption.text()


def test_clicking_a_real_row_shows_what_grew_from_it(two_classes):
    two_classes.click_point(2000, 20, plot=0)
    assert places(plots(two_classes)[1].family["children"]).tolist() == [
        two_classes.points(part="new")[0].tolist()
    ]
    assert two_classes.space.scatter.caption.text() == "Row 18 is a real row. 1 row was made from it."


def test_a_removed_row_is_drawn_with_the_step_that_removed_it(analyst):
    analyst.open(TWO_CLASSES)
    analyst.add("drop_duplicates")
    assert analyst.points(part="removed").tolist() == [[12000, 65]]
    table = analyst.tab(analyst.space.table)
    analyst.pick(table.origin, "Removed rows")
    title = analyst.result.outcomes[0].title
    assert listed(table, 1) == [f"Removed by {title}"]
    analyst.click_row(table.grid, 0)
    assert f"{title} removed row 17." in analyst.tab(analyst.space.scatter).caption.text()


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


def test_the_legend_hides_classes_and_origins(two_classes):
    two_classes.click_legend("A")
    assert (len(two_classes.points(0)), len(two_classes.points(1))) == (8, 16)
    two_classes.click_legend("Real")
    assert (len(two_classes.points(0)), len(two_classes.points(1))) == (0, 8)


def test_the_plots_do_not_jump_when_the_legend_changes(two_classes):
    resized = []
    plots(two_classes)[0].box.sigResized.connect(resized.append)
    two_classes.press_key(two_classes.steps.lines[0], Qt.Key.Key_Space)
    assert set(two_classes.space.scatter.figure.legend.entries) == {0, 1}
    assert resized == []


def test_the_view_is_shared_and_kept_until_the_units_change(two_classes):
    analyst = two_classes
    (before, after) = plots(two_classes)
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
    two_classes.use_step_menu(1, "Show only")
    assert (len(two_classes.points(0)), two_classes.points(0).max(), two_classes.points(1).max()) == (
        28,
        28000,
        1,
    )
    two_classes.click(two_classes.steps.lines[0])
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


def test_a_table_of_one_category_gets_no_boundary_and_no_normalisers(analyst, tmp_path):
    (tmp_path / "t.csv").write_text("colour,label\n" + "red,a\nred,a\nblue,a\nred,b\nblue,b\n" * 4)
    analyst.open(tmp_path / "t.csv")
    analyst.click(analyst.space.scatter.boundary)
    assert not any(line.isVisible() for plot in plots(analyst) for line in plot.boundaries)
    assert "choose axes other than the target" in analyst.space.scatter.caption.text()
    assert not analyst.tab(analyst.space.distributions).compare.isEnabled()
