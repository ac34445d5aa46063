"""Tests how far Borderline-SMOTE goes towards another class."""

from tests.plugins.resamplers.samples import families
from tests.support import blobs, exported, run, step


def test_borderline_kind_2_goes_at_most_halfway_to_another_class():
    table = exported(run(blobs([200, 40]), step("borderline_smote", kind=2)))
    made, first_parents, partners = families(table, ["x0"])
    strangers = table["label"].to_numpy()[table["_parent_2"].dropna().to_numpy(int) - 1] == "a"
    steps = ((made - first_parents) / (partners - first_parents)).ravel()
    assert steps[strangers].max() <= 0.5 < steps[~strangers].max()
