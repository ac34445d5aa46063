"""The neighbour search against brute force, on every path through it."""

from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer_gui.api import Context, Rows
from balancer_gui.numerics import category_tree, neighbours, search
from balancer_gui.numerics.distance import Metric, Points
from balancer_gui.numerics.neighbours import NeighbourSearch
from balancer_gui.numerics.progress import Cancelled
from tests.support import blobs, counts, run, step


def rows_of(numbers, categories=None):
    categories = np.empty((len(numbers), 0), np.int32) if categories is None else categories
    return Rows(
        numbers=np.asfortranarray(numbers, float),
        categories=categories,
        labels=np.zeros(len(numbers), np.int32),
        number_names=tuple(f"x{j}" for j in range(numbers.shape[1])),
        category_names=tuple(f"c{j}" for j in range(categories.shape[1])),
        class_names=("a",),
        whole=np.zeros(numbers.shape[1], bool),
    )


def brute_force(rows, k, of, among, distance, farthest=False):
    """Every distance, then a stable sort. Rows are placed as the search places them, so ties are the same."""
    everyone = np.arange(len(rows))
    points = Metric.fit(rows.numbers, distance == "standardised").to_points(
        rows.numbers, rows.categories, everyone
    )
    numbers = points.numbers[among]
    categories = points.categories[among]
    found = []
    for row in of:
        squared = np.square(numbers - points.numbers[row]).sum(axis=1)
        squared += points.mismatch * (categories != points.categories[row]).sum(axis=1)
        order = among[np.argsort(-squared if farthest else squared, kind="stable")]
        found.append(order[order != row][:k])
    return np.array(found)


def dependent_categories(rng, count, columns):
    """Rows come from 20 segments. One cell in ten is not its segment's, and may be missing."""
    usual = rng.integers(3, size=(20, columns))[rng.integers(20, size=count)]
    return np.where(rng.random(usual.shape) < 0.9, usual, rng.integers(-1, 3, usual.shape))


def awkward(kind, count, width):
    rng = np.random.default_rng(1)
    numbers = rng.normal(size=(count, width)) + 4 * rng.normal(size=(5, width))[rng.integers(5, size=count)]
    categories = None
    if kind == "ties":
        numbers = rng.integers(3 if width > 4 else 25, size=(count, width))
    elif kind == "half identical":
        numbers[rng.random(count) < 0.5] = numbers[0]
    elif kind == "offset":
        numbers += 1e9
    elif kind == "far groups":
        numbers += 1e9 * rng.integers(3, size=(count, 1))
    elif kind == "outliers":
        numbers *= np.exp(4 * rng.normal(size=(count, 1)))
    elif kind == "gaps":
        numbers[rng.random(numbers.shape) < 0.3] = np.nan
    elif kind == "huge":
        numbers *= 1e200
    elif kind == "tiny":
        numbers *= 1e-200
    elif kind == "categories":
        categories = rng.integers(-1, [2, 12], (count, 2))
    elif kind == "many levels":
        categories = rng.integers(-1, [3, 1000, 60], (count, 3))
    elif kind == "one dominant label":
        categories = np.where(rng.random((count, 6)) < 0.98, 0, rng.integers(-1, 4, (count, 6)))
    elif kind == "mostly categories":
        categories = dependent_categories(rng, count, 16)
    elif kind == "only categories":
        numbers = numbers[:, :0]
        categories = rng.integers(-1, [3, 1000, 60][:width], (count, min(3, width)))
    return rows_of(numbers, categories)


KINDS = [
    *("plain", "ties", "half identical", "offset", "far groups", "outliers", "gaps", "huge", "tiny"),
    *("categories", "many levels", "only categories", "one dominant label", "mostly categories"),
]


@pytest.mark.parametrize("distance", ["standardised", pytest.param("raw", marks=pytest.mark.slow)])
@pytest.mark.parametrize("width", [2, 14], ids=["few columns", "many columns"])
@pytest.mark.parametrize("kind", KINDS)
def test_nearest_equal_brute_force_on_one_thread_and_two(kind, width, distance, monkeypatch):
    rows = awkward(kind, 3500, width)
    answers = []
    for threads in "12":
        monkeypatch.setenv("BALANCER_THREADS", threads)
        answers.append(Context().neighbours(rows, 5, distance=distance))
    everyone = np.arange(len(rows))
    np.testing.assert_array_equal(answers[0].nearest, answers[1].nearest)
    np.testing.assert_array_equal(answers[0].distances, answers[1].distances)
    np.testing.assert_array_equal(
        answers[0].nearest[::23], brute_force(rows, 5, everyone[::23], everyone, distance)
    )


@pytest.mark.parametrize("farthest", [False, True], ids=["nearest", "farthest"])
@pytest.mark.parametrize("kind", KINDS)
def test_some_rows_among_others_equal_brute_force(kind, farthest):
    for width, k, distance in ((3, 300, "standardised"), (12, 1, "raw"), (12, 7, "standardised")):
        rows = awkward(kind, 2400, width)
        of = np.arange(2399, 0, -41)
        among = np.flatnonzero(np.arange(2400) % 4)
        found = Context().neighbours(rows, k, of=of, among=among, distance=distance, farthest=farthest)
        np.testing.assert_array_equal(found.nearest, brute_force(rows, k, of, among, distance, farthest))


@given(st.integers(0, 10**6), st.integers(2, 40), st.integers(0, 12), st.integers(0, 2), st.integers(1, 45))
def test_small_tables_equal_brute_force(seed, count, width, categories, k):
    rng = np.random.default_rng(seed)
    rows = rows_of(rng.integers(3, size=(count, width)), rng.integers(-1, 2, (count, categories)))
    everyone = np.arange(count)
    for farthest, few_cells in product((False, True), (0, 10**9)):
        with patch.object(search, "_FEW_CELLS", few_cells):
            found = Context().neighbours(rows, k, farthest=farthest).nearest
        np.testing.assert_array_equal(
            found, brute_force(rows, k, everyone, everyone, "standardised", farthest)
        )


def random_table(seed):
    """Mix what is hard for the tree of categories. Each seed gives another shape."""
    rng = np.random.default_rng(seed)
    count = int(rng.integers(70, 500))
    width = int(rng.integers(5))
    numbers = [
        rng.normal(size=(count, width)) * 10.0 ** rng.integers(-3, 6, width),
        rng.integers(3, size=(count, width)).astype(float),
        rng.normal(size=(count, width)) + 1e9 * rng.integers(2, size=(count, 1)),
        rng.normal(size=(count, width)) * np.exp(5 * rng.normal(size=(count, 1))),
    ][rng.integers(4)]
    numbers[rng.random(numbers.shape) < rng.choice([0, 0.3])] = np.nan
    kinds = [
        dependent_categories(rng, count, int(rng.choice([2, 30]))),
        rng.integers(-1, 1000, (count, 1)),
        rng.integers(-1, [2, 31, 32, 40], (count, 4)),
        np.where(rng.random((count, 2)) < 0.97, 0, rng.integers(5, size=(count, 2))),
        np.full((count, 1), -1),
    ]
    categories = np.hstack([kinds[kind] for kind in rng.choice(5, rng.integers(1, 4), replace=False)])
    repeated = np.where(
        rng.random(count) < rng.choice([0, 0.6]), rng.integers(4, size=count), np.arange(count)
    )
    return rows_of(numbers[repeated], categories[repeated])


@pytest.mark.slow
@pytest.mark.parametrize("distance", ["standardised", "raw"])
@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 500), marks=pytest.mark.slow)], ids=str)
def test_a_deep_tree_of_categories_equals_brute_force(seeds, distance, monkeypatch):
    monkeypatch.setattr(search, "_strategy_for", lambda *_: category_tree.search_by_categories)
    monkeypatch.setattr(search, "_FEW_CELLS", 0)
    for name, value in (("_LEAF_SIZE", 16), ("_QUERIES_AT_ONCE", 64), ("_MOST_PENDING", 500)):
        monkeypatch.setattr(category_tree, name, value)
    for seed in seeds:
        rows = random_table(seed)
        rng = np.random.default_rng(seed)
        of, among = (np.flatnonzero(rng.random(len(rows)) < rng.choice([0.5, 1])) for _ in range(2))
        k = int(rng.choice([1, 5, 12]))
        found = Context().neighbours(rows, k, of=of, among=among, distance=distance).nearest
        np.testing.assert_array_equal(found, brute_force(rows, k, of, among, distance), f"seed {seed}")


def test_most_pairs_are_skipped_if_the_categories_depend_on_each_other():
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(20_000, 2))
    dependent = dependent_categories(rng, len(numbers), 16)
    shares = []
    for categories in (dependent, rng.permuted(dependent, axis=0)):
        pool = Points(numbers, categories, 1.0)
        shares.append(category_tree.share_measured(pool.take(slice(200)), pool, 6))
    assert shares[0] < shares[1] / 2


def test_only_a_search_that_cannot_skip_rows_is_expected_to_be_long():
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(400_000, 2))
    seconds = []
    for categories in (dependent_categories(rng, len(numbers), 12), rng.integers(4, size=(len(numbers), 40))):
        points = Points(numbers, categories, 1.0)
        seconds.append(search.search_seconds(points, points, 5))
    assert seconds[0] < 60 < seconds[1]


def test_a_search_among_categories_reports_progress_and_can_be_cancelled():
    def cancel_halfway(share):
        shares.append(share)
        if share > 0.5:
            raise Cancelled

    shares = []
    with pytest.raises(Cancelled):
        Context(progress=cancel_halfway).neighbours(awkward("mostly categories", 20_000, 2), 5)
    assert shares == sorted(shares)
    assert len(set(shares)) > 5


def test_a_row_is_searched_only_once_among_the_same_rows(monkeypatch):
    searched = []
    nearest = neighbours.nearest
    monkeypatch.setattr(
        neighbours, "nearest", lambda *given: searched.append(len(given[0])) or nearest(*given)
    )
    rows = awkward("mostly categories", 600, 2)
    everyone = np.arange(600)
    context = Context()
    for k, of in ((10, everyone[:200]), (3, everyone[150:]), (1, everyone[::-2]), (5, everyone[100:300])):
        found = context.neighbours(rows, k, of=of)
        np.testing.assert_array_equal(found.nearest, brute_force(rows, k, of, everyone, "standardised"))
        fresh = Context(_search=NeighbourSearch(0))
        with monkeypatch.context() as uncounted:
            uncounted.setattr(neighbours, "nearest", nearest)
            np.testing.assert_array_equal(found.distances, fresh.neighbours(rows, k, of=of).distances)
    assert searched == [200, 400, 100]


@pytest.mark.parametrize("distance", ["standardised", "raw"])
def test_distances_follow_the_documented_formula(distance):
    numbers = np.array([[0, 10, 7, 1], [4, np.nan, 7, 1], [2, 50, 7, 7.0]])
    rows = rows_of(numbers, np.array([[0], [-1], [-1]]))
    sds = np.array([np.std([0, 4, 2]), 20, np.std([1, 1, 7])])
    steps = np.array([4, 30 - 10, 0])  # The gap counts as its column's mean; the constant column is left out.
    squared = (steps**2).sum() + np.median(sds) ** 2 if distance == "raw" else ((steps / sds) ** 2).sum() + 1
    found = Context().neighbours(rows, 1, of=[0], among=[1], distance=distance)
    assert found.distances[0, 0] == pytest.approx(np.sqrt(squared))


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_raw_distances_are_in_the_columns_own_units(size):
    found = Context().neighbours(rows_of(np.array([[0.0], [3.0]]) * size), 1, distance="raw")
    assert found.distances.ravel() / size == pytest.approx([3, 3])


def test_remembered_answers_equal_fresh_ones():
    rows = awkward("ties", 300, 3)
    remembering = Context()
    for k, farthest in ((8, False), (3, False), (3, True), (12, False)):
        fresh = Context(_search=NeighbourSearch(0)).neighbours(rows, k, farthest=farthest)
        np.testing.assert_array_equal(
            remembering.neighbours(rows, k, farthest=farthest).nearest, fresh.nearest
        )


@pytest.mark.parametrize("method", ["borderline_smote", "adasyn", "svm_smote"])
def test_the_whole_table_is_searched_once_however_many_classes_grow(method, monkeypatch):
    pools = []
    find = NeighbourSearch.find
    monkeypatch.setattr(NeighbourSearch, "find", lambda *given: pools.append(len(given[4])) or find(*given))
    assert set(counts(run(blobs([40, *[15] * 6]), step(method))).values()) == {40}
    assert pools.count(130) == 1
