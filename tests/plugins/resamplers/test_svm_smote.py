"""Tests SVM-SMOTE's support vectors against scikit-learn's."""

import numpy as np
from sklearn.svm import SVC

from balancer_gui.api import Context
from balancer_plugins.resamplers.svm_smote import RadialSvm
from tests.plugins.resamplers.samples import points
from tests.support import blobs


def test_the_svm_has_scikit_learns_support_vectors_when_it_takes_many_rounds():
    frame = blobs([2200, 600], 4)
    is_b = (frame["label"] == "b").to_numpy()
    members = np.flatnonzero(is_b)
    ours = np.intersect1d(
        RadialSvm(points(frame)).support_vectors(members, np.flatnonzero(~is_b), Context()), members
    )
    theirs = np.intersect1d(SVC().fit(points(frame), is_b).support_, members)
    assert 300 < len(theirs) < 600
    assert len(np.setxor1d(ours, theirs)) <= 2  # Both stop a little short of the optimum.
