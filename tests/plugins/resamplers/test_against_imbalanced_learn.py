"""Tests that, on data without ties and with raw distance, resamplers pick imbalanced-learn's rows."""

import numpy as np
import pytest
from imblearn import over_sampling as over
from imblearn import under_sampling as under
from sklearn.neighbors import NearestNeighbors

from tests.support import blobs, exported, run, step

TABLES = {
    "two classes": blobs([300, 60], 3),
    "four classes": blobs([200, 30, 120, 70], 4, seed=1),
    "many columns": blobs([50, 250, 110], 16, seed=2, apart=2.5),
}
each_table = pytest.mark.parametrize("frame", TABLES.values(), ids=TABLES)


def arrays(frame):
    return frame.filter(like="x").to_numpy(), np.unique(frame["label"], return_inverse=True)[1]


@each_table
@pytest.mark.filterwarnings("ignore:The number of the samples to be selected")
@pytest.mark.parametrize(
    ("method", "options", "peer"),
    [
        ("tomek", {}, under.TomekLinks()),
        ("tomek", {"classes": "all"}, under.TomekLinks(sampling_strategy="all")),
        ("enn", {}, under.EditedNearestNeighbours()),
        ("enn", {"k": 4, "agree": "most"}, under.EditedNearestNeighbours(n_neighbors=4, kind_sel="mode")),
        ("enn", {"classes": "all"}, under.EditedNearestNeighbours(sampling_strategy="all")),
        ("enn", {"rounds": "repeated"}, under.RepeatedEditedNearestNeighbours()),
        (
            "enn",
            {"rounds": "repeated", "agree": "most"},
            under.RepeatedEditedNearestNeighbours(kind_sel="mode"),
        ),
        ("enn", {"rounds": "all_knn"}, under.AllKNN()),
        ("neighbourhood_cleaning", {}, under.NeighbourhoodCleaningRule()),
        (
            "neighbourhood_cleaning",
            {"k": 4, "threshold": 3},
            under.NeighbourhoodCleaningRule(n_neighbors=4, threshold_cleaning=3),
        ),
        *(("near_miss", {"version": version}, under.NearMiss(version=version)) for version in (1, 2, 3)),
    ],
    ids=lambda value: str(value) if isinstance(value, str | dict) else "",
)
def test_keeps_the_same_rows(frame, method, options, peer):
    kept = exported(run(frame, step(method, distance="raw", **options)))["_row"] - 1
    numbers, labels = arrays(frame)
    # The one deliberate difference: a class that imbalanced-learn would empty is left as it was.
    spared = np.flatnonzero(~np.isin(labels, peer.fit_resample(numbers, labels)[1]))
    assert len(kept) < len(frame)
    assert kept.tolist() == sorted([*peer.sample_indices_, *spared])


@each_table
def test_borderline_parents_are_the_rows_in_danger(frame):
    starts = exported(run(frame, step("borderline_smote", distance="raw", amount="500%")))[
        "_parent_1"
    ].dropna()
    numbers, labels = arrays(frame)
    peer = over.BorderlineSMOTE(random_state=0)
    peer.fit_resample(numbers, labels)
    assert set(starts - 1) == set(np.concatenate(list(peer.in_danger_indices.values())))


def test_adasyn_gives_each_seed_its_share():
    frame = TABLES["two classes"]
    numbers, labels = arrays(frame)
    starts = exported(run(frame, step("adasyn", distance="raw")))["_parent_1"].dropna().to_numpy(int) - 1
    nearest = NearestNeighbors(n_neighbors=5).fit(numbers).kneighbors(return_distance=False)
    weights = (labels[nearest] == 0).sum(axis=1) * labels
    children = np.bincount(starts, minlength=len(frame))
    assert np.abs(children - 240 * weights / weights.sum()).max() < 1
    assert not children[weights == 0].any()


@each_table
@pytest.mark.parametrize(
    ("method", "peer"),
    [
        ("smote_tomek", under.TomekLinks(sampling_strategy="all")),
        ("smote_enn", under.EditedNearestNeighbours(sampling_strategy="all")),
    ],
    ids=["tomek", "enn"],
)
def test_a_combination_cleans_what_it_grew_and_keeps_the_parents(frame, method, peer):
    result = run(frame, step(method, distance="raw"))
    last = result.last
    numbers = np.concatenate([arrays(frame)[0], *(birth.batch.numbers for birth in last.lineage.additions)])
    labels = np.concatenate([arrays(frame)[1], *(birth.batch.labels for birth in last.lineage.additions)])
    peer.fit_resample(numbers, labels)
    assert [*last.real.ids, *last.new.ids] == sorted(peer.sample_indices_)
    new = exported(result).query("_origin != 'real'")
    parents = frame["x0"].to_numpy()[new[["_parent_1", "_parent_2"]].to_numpy(int) - 1]
    assert new["x0"].between(parents.min(axis=1), parents.max(axis=1)).all()


@each_table
def test_svm_smote_has_the_same_parents_and_grows_them_the_same_way(frame, monkeypatch):
    numbers, labels = arrays(frame)
    ways, make = {}, over.SVMSMOTE._make_samples

    def noting_parents(self, starts, *arguments, step_size):
        ways.update({np.flatnonzero((numbers == start).all(axis=1))[0]: step_size > 0 for start in starts})
        return make(self, starts, *arguments, step_size=step_size)

    monkeypatch.setattr(over.SVMSMOTE, "_make_samples", noting_parents)
    over.SVMSMOTE(random_state=0).fit_resample(numbers, labels)
    new = exported(run(frame, step("svm_smote", distance="raw", amount="500%"))).query("_origin != 'real'")
    starts, partners = new[["_parent_1", "_parent_2"]].to_numpy(int).T - 1
    along = ((new.filter(like="x").to_numpy() - numbers[starts]) * (numbers[partners] - numbers[starts])).sum(
        axis=1
    )
    assert set(zip(starts, along > 0, strict=True)) == set(ways.items())
    assert set(ways.values()) == {True, False}
    assert (new.filter(like="x").max() <= numbers.max(axis=0)).all()
