"""A class keeps its colour through the steps, and the legend does not call copies synthetic."""

import pytest

from balancer_gui.ui.plots.marks import group_colour
from balancer_gui.ui.theme import DARK, LIGHT, PRINT
from balancer_gui.view_data.groups import Groups
from tests.support import blobs

pytestmark = pytest.mark.slow


@pytest.fixture
def four_classes(analyst, tmp_path):
    table = blobs((40, 30, 20, 15))
    table.isetitem(
        -1, table.iloc[:, -1].map(dict(zip(table.iloc[:, -1].value_counts().index, "abcd", strict=True)))
    )
    table.to_csv(tmp_path / "four.csv", index=False)
    analyst.open(tmp_path / "four.csv")
    return analyst


def add(analyst, method, columns=None, **options):
    analyst.document.add_step(analyst.document.plugins.catalogue.entry(method).step(options, columns), method)
    analyst.settle()


def colours_after_the_steps(analyst):
    groups = Groups.of(analyst.result.last, analyst.result)
    names = enumerate(groups.names[: groups.classes])
    return {name: LIGHT.classes.index(group_colour(LIGHT, groups, group).name()) for group, name in names}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({"d": "c"}, {"a": 0, "b": 1, "c": 2}),
        ({"a": "d"}, {"b": 1, "c": 2, "d": 3}),
        ({"c": "other", "d": "other"}, {"a": 0, "b": 1, "other": 4}),
        ({"a": "z", "c": "b", "b": "c"}, {"z": 0, "c": 1, "b": 2, "d": 3}),
    ],
)
def test_merging_or_renaming_classes_leaves_the_other_colours(four_classes, labels, expected):
    add(four_classes, "recode", (four_classes.result.last.target.name,), labels=labels)
    assert colours_after_the_steps(four_classes) == expected


def test_removing_a_class_and_balancing_leave_the_colours(four_classes):
    target = four_classes.result.last.target.name
    add(four_classes, "remove_rows", where=f'[{target}] = "a"')
    add(four_classes, "recode", (target,), labels={"d": "e"})
    add(four_classes, "smote")
    assert {"b": 1, "c": 2, "e": 3}.items() <= colours_after_the_steps(four_classes).items()


@pytest.mark.parametrize("theme", [LIGHT, DARK, PRINT])
def test_no_other_colour_is_that_of_a_class(theme):
    assert {colour for colour in vars(theme).values() if isinstance(colour, str)}.isdisjoint(theme.classes)


@pytest.mark.parametrize(("method", "title"), [("smote", "Synthetic"), ("random_over", "Copies")])
def test_the_legend_says_what_the_added_rows_are(four_classes, method, title):
    add(four_classes, method)
    assert four_classes.space.scatter.figure.legend.entries["new"].text == title
    histograms = four_classes.tab(four_classes.space.distributions).figure
    assert histograms.legend.entries["new"].text.startswith(title)


def test_every_view_gives_a_class_the_same_colour(four_classes):
    space = four_classes.space
    add(four_classes, "recode", (four_classes.result.last.target.name,), labels={"a": "d"})
    shown = [
        space.scatter.scene.groups,
        four_classes.tab(space.distributions).shown.groups,
        four_classes.tab(space.columns).model.overview.groups,
        space.recipe.classes.chart._groups,
    ]
    assert [dict(zip(groups.names, groups.styles, strict=True)) for groups in shown] == [
        {"b": 1, "c": 2, "d": 3}
    ] * 4
