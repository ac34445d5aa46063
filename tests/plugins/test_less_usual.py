"""The resamplers that have no one right answer, each against the property that defines it."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from balancer_gui.api import Context, Sizes
from balancer_gui.engine.job import Job
from balancer_gui.engine.recipes.spec import RecipeSpec
from balancer_gui.numerics.progress import Cancelled, Progress
from balancer_gui.reports.methods_section import methods_section
from balancer_plugins.resamplers.svm_smote import RadialSvm
from tests.support import (
    TWO_CLASSES,
    blobs,
    built_ins,
    counts,
    evaluated,
    exported,
    run,
    sheet_of,
    step,
    told,
)

NEW = [
    *("rose", "svm_smote", "kmeans_smote", "prowsyn", "cluster_centroids"),
    *("instance_hardness", "condensed_nn", "one_sided_selection", "resize"),
]


def points(frame):
    return frame.filter(like="x").to_numpy()


def new_rows(result):
    return exported(result).query("_origin != 'real'")


def parents(result):
    return new_rows(result)[["_parent_1", "_parent_2"]].to_numpy(int).T - 1


def kept(result):
    return exported(result)["_row"].to_numpy() - 1


def lumps(*parts):
    """Each part is a class, a number of rows, a centre and a spread."""
    rng = np.random.default_rng(0)
    frames = [
        pd.DataFrame(rng.normal(centre, spread, (size, 2)), columns=["x0", "x1"]).assign(label=name)
        for name, size, centre, spread in parts
    ]
    return pd.concat(frames, ignore_index=True)


@pytest.mark.parametrize(
    ("size", "expected"),
    [("mean", [20, 20, 20]), (15, [15, 15, 15]), ("100", [100] * 3), ('{"a": 9, "c": 8}', [9, 15, 8])],
)
@pytest.mark.parametrize(("grow_with", "origin"), [("smote", "synthetic"), ("copies", "copy")])
def test_resize_reaches_the_counts_from_both_sides(size, expected, grow_with, origin):
    result = run(blobs([40, 15, 6]), step("resize", size=size, grow_with=grow_with))
    assert list(counts(result).values()) == expected
    assert len(result.last.real) == np.minimum(expected, [40, 15, 6]).sum()
    assert set(new_rows(result)["_origin"]) == {origin}


def test_resize_copies_whole_rows_of_a_table_of_texts():
    frame = pd.DataFrame(
        {"text": [f"a remark of some words, {n}" for n in range(40)], "label": list("aaab") * 10}
    )
    result = run(frame, step("resize"), target="label")
    assert counts(result) == {"a": 20, "b": 20}
    assert new_rows(result)["text"].isin(frame.query("label == 'b'")["text"]).all()
    assert "rows are copied" in told(result)


@pytest.mark.parametrize("smoothing", [1, 0.5])
def test_roses_noise_has_silvermans_spread(smoothing):
    frame = lumps(("a", 8000, (0, 0), (20, 200)), ("b", 50, (0, 0), (1, 10)))
    new = new_rows(run(frame, step("rose", **({} if smoothing == 1 else {"smoothing": smoothing}))))
    noise = points(new) - points(frame)[new["_parent_1"].to_numpy(int) - 1]
    expected = smoothing * 50 ** (-1 / 6) * points(frame)[8000:].std(axis=0)
    np.testing.assert_allclose(noise.std(axis=0), expected, rtol=0.03)
    assert (abs(noise.mean(axis=0)) < 0.05 * expected).all()


def test_the_svm_has_scikit_learns_support_vectors_when_it_takes_many_rounds():
    frame = blobs([2200, 600], 4)
    is_b = (frame["label"] == "b").to_numpy()
    members = np.flatnonzero(is_b)
    ours = np.intersect1d(
        RadialSvm(points(frame)).supports(members, np.flatnonzero(~is_b), Context()), members
    )
    theirs = np.intersect1d(SVC().fit(points(frame), is_b).support_, members)
    assert 300 < len(theirs) < 600
    assert len(np.setxor1d(ours, theirs)) <= 2  # Both stop a little short of the optimum.


def test_kmeans_smote_grows_the_class_only_in_its_own_clusters_and_most_in_the_sparse_one():
    frame = lumps(
        ("b", 20, (30, 0), 0.5), ("b", 20, (0, 30), 1.5), ("b", 8, (0, 0), 1), ("a", 400, (0, 0), 1)
    )
    result = run(frame, step("kmeans_smote", clusters=3))
    seeds, partners = parents(result)
    assert counts(result) == {"a": 400, "b": 400}
    assert set(seeds // 20) == {0, 1}
    assert (seeds // 20 == partners // 20).all()
    scaled = points(frame) / points(frame).std(axis=0)
    tight, sparse = (cdist(lump, lump).mean() ** 2 for lump in (scaled[:20], scaled[20:40]))
    assert (seeds >= 20).mean() == pytest.approx(sparse / (tight + sparse), abs=0.03)


def test_kmeans_smote_says_when_few_rows_are_seeds():
    frame = lumps(("b", 10, (30, 0), 1), ("b", 40, (0, 0), 1), ("a", 400, (0, 0), 1))
    assert "of its 50 rows" in told(result := run(frame, step("kmeans_smote", clusters=4)))
    assert set(parents(result)[0]) == set(range(10))


def test_kmeans_smote_with_no_usable_cluster_is_smote():
    result = run(blobs([300, 12], apart=0), step("kmeans_smote"))
    assert counts(result) == {"a": 300, "b": 300}
    assert len(set(parents(result)[0])) == 12
    assert "'b' dominates no cluster, so it grows by plain SMOTE" in told(result)


def test_prowsyn_seeds_by_proximity_level_and_stays_in_the_level():
    # The other class lies to the left, so each level is the next two rows.
    frame = pd.DataFrame(
        {"x0": [*(np.arange(12) + 0.5), *(-1 - np.arange(2000) / 7)], "label": ["b"] * 12 + ["a"] * 2000}
    )
    seeds, partners = parents(run(frame, step("prowsyn", k=2, levels=4, theta=0.7)))
    levels = np.array([0, 0, 1, 1, 2, 2, 3, 3, 3, 3, 3, 3])
    weights = np.exp(-0.7 * levels)
    assert abs(np.bincount(seeds) - 1988 * weights / weights.sum()).max() < 1
    assert (levels[seeds] == levels[partners]).all()
    assert (seeds != partners).all()
    assert set(partners[seeds == 6]) == {7, 8, 9, 10, 11}


def test_cluster_centroids_keeps_the_middle_row_of_each_lump():
    frame = lumps(*(("a", 30, (50 * n, 50 * (n % 2)), 1) for n in range(4)), ("b", 4, (0, 20), 1))
    groups = points(frame)[:120].reshape(4, 30, 2)
    middles = np.square(groups - groups.mean(axis=1, keepdims=True)).sum(axis=2).argmin(axis=1)
    result = run(frame, step("cluster_centroids", distance="raw"))
    assert kept(result).tolist() == [*(middles + 30 * np.arange(4)), 120, 121, 122, 123]


def test_cluster_centroids_reaches_the_count_among_equal_rows():
    frame = pd.DataFrame({"x0": [0.5, 1.5, 2.5] * 20 + [9.5] * 10, "label": ["a"] * 60 + ["b"] * 10})
    result = run(frame, step("cluster_centroids"))
    assert counts(result) == {"a": 10, "b": 10}
    assert set(exported(result)["x0"]) == {0.5, 1.5, 2.5, 9.5}


@pytest.mark.parametrize("sizes", [[1500, 100], [400, 30, 250, 300], [600, 2]], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_the_condensed_rows_classify_the_others(sizes, seed):
    frame = blobs(sizes, seed=seed, apart=4)
    stay = kept(run(frame, step("condensed_nn", distance="raw"), seed=seed))
    model = KNeighborsClassifier(1).fit(points(frame)[stay], frame["label"][stay])
    assert (model.predict(points(frame)) == frame["label"]).all()
    assert (frame["label"][stay] == "b").sum() == sizes[1]
    assert len(stay) - sizes[1] < 0.2 * (len(frame) - sizes[1])


def test_condensing_ends_quickly_on_equal_rows_of_both_classes():
    frame = pd.DataFrame({"x0": [0.5, 1.5] * 2000, "label": ["b", "b", *["a"] * 3998]})
    # The row that it starts with may lose its ties to the earlier 'b', and then a second like it stays.
    assert counts(run(frame, step("condensed_nn"))) in ({"a": 2, "b": 2}, {"a": 3, "b": 2})


@pytest.mark.parametrize("sizes", [[500, 60], [300, 30, 200]], ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_one_sided_selection_removes_only_rows_that_the_rest_classify_or_that_touch_another_class(
    sizes, seed
):
    frame = blobs(sizes, seed=seed, apart=2)
    labels, stay = (
        frame["label"].to_numpy(),
        kept(run(frame, step("one_sided_selection", distance="raw"), seed=seed)),
    )
    gone, apart = np.setdiff1d(np.arange(len(frame)), stay), cdist(points(frame), points(frame))
    np.fill_diagonal(apart, np.inf)
    nearest_kept = stay[apart[:, stay].argmin(axis=1)]
    wrong = gone[labels[nearest_kept[gone]] != labels[gone]]
    for (
        row
    ) in wrong:  # It was in a Tomek link: it is nearer to some row of another class than any kept row is.
        assert ((labels != labels[row]) & (apart[row] <= apart[:, stay].min(axis=1))).any()
    assert 0 < len(wrong) < len(gone)
    assert "b" not in labels[gone]


def test_the_hardest_rows_go():
    frame = lumps(("a", 8, (10, 10), 1), ("a", 200, (0, 0), 1), ("b", 60, (10, 10), 1))
    result = run(frame, step("instance_hardness", amount={"a": 200}, trees=30))
    assert kept(result).tolist() == list(range(8, 268))


@pytest.mark.parametrize("method", NEW)
def test_progress_goes_forwards(method):
    shares, rows = [], run(blobs([300, 90, 40], 3)).first.offer.rows
    built_ins().entry(method).method().resample(rows, Context(progress=shares.append))
    assert np.diff(shares).min() > -1e-9
    assert shares[0] < 0.2 < shares[-1] <= 1


@pytest.mark.parametrize(
    ("slow", "sizes", "columns"),
    [
        (step("svm_smote"), [200_000, 50_000], 2),
        (step("svm_smote"), [4000, *[3000] * 9], 8),
        (step("cluster_centroids"), [*[60_000] * 8, 10_000], 2),
        (step("cluster_centroids"), [200_000, 50_000], 2),
        (step("instance_hardness", trees=500), [400_000, 50_000], 4),
        (step("prowsyn"), [400_000, 300_000], 12),
        (step("condensed_nn"), [400_000, 300_000], 12),
        (step("one_sided_selection"), [400_000, 300_000], 12),
        (step("binning", max_bins=5000, mlnet_compatible=True), [1_000_000, 2], 1),
    ],
    ids=lambda value: getattr(value, "method", ""),
)
@pytest.mark.slow
def test_a_long_wait_is_told_before_it_starts(slow, sizes, columns):
    said = []

    def stop(sentence):
        said.append(sentence)
        raise Cancelled

    recipe, title = RecipeSpec(target="label", steps=[slow]), built_ins().entry(slow.method).title
    Job(sheet_of(blobs([300, 90], columns)), built_ins()).run(recipe, Progress(forewarn=stop))
    with pytest.raises(Cancelled):
        Job(sheet_of(blobs(sizes, columns)), built_ins()).run(recipe, Progress(forewarn=stop))
    assert len(said) == 1
    assert said[0].startswith(f"{title} may take ")


def test_folds_get_their_share_of_a_size(monkeypatch):
    asked, of = [], Sizes.of
    monkeypatch.setattr(Sizes, "of", lambda size, rows: asked.append(size.root) or of(size, rows))
    evaluated(run(blobs([80, 20]), step("resize", size=50), step("resize", size={"a": 30})))
    assert asked[:2] == [50, {"a": 30}]
    assert {str(size) for size in asked[2:]} == {"40", "{'a': 24}"}


def test_the_command_line_can_skip_the_slow_ones_and_says_so(balancer):
    found = json.loads(
        balancer("evaluate", TWO_CLASSES, "--compare", "--skip-slow", "--repeats", 1, "--json").out
    )
    assert set(NEW) - {one["name"] for one in found["candidates"]} == {
        "svm_smote",
        "cluster_centroids",
        "instance_hardness",
    }
    said = "SVM-SMOTE, Cluster centroids and Instance hardness are slow, and were not compared."
    assert said in [note["text"] for note in found["note_data"]]


def test_the_report_cites_each_step_in_full():
    result = run(TWO_CLASSES, step("resize", size=9), step("prowsyn"), step("min_max"))
    section = methods_section(result, built_ins(), None, None)
    assert [one.partition(",")[0] for one in section.references] == ["Barua", "Chawla", "Han"]
    assert "size: 9 rows a class" in section.paragraphs[1]
    assert "Min-max (Han and Kamber, 2006" in section.paragraphs[1]
