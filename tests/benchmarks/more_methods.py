"""The less usual resamplers against imbalanced-learn's, with the same settings."""

from functools import partial

from imblearn import over_sampling as over
from imblearn import under_sampling as under
from imblearn.pipeline import make_pipeline

from .measuring import Race
from .tables import balanced, clustered


def rows(_folder):
    frame = clustered(20_000, 8)
    both_ways = make_pipeline(
        over.SMOTE(sampling_strategy={1: 10_000}), under.RandomUnderSampler(sampling_strategy={0: 10_000})
    )
    races = [
        ("Resize classes", "resize", {}, both_ways, 9),
        ("ROSE", "rose", {}, over.RandomOverSampler(shrinkage=1), 9),
        ("SVM-SMOTE", "svm_smote", {}, over.SVMSMOTE(), 5),
        # With its usual share, imbalanced-learn finds no cluster here, and fails.
        (
            "k-means SMOTE",
            "kmeans_smote",
            {"clusters": 20, "min_share": 0.04},
            over.KMeansSMOTE(kmeans_estimator=20, cluster_balance_threshold=0.04, k_neighbors=5),
            9,
        ),
        ("Cluster centroids", "cluster_centroids", {}, under.ClusterCentroids(voting="hard"), 5),
        ("One-sided selection", "one_sided_selection", {}, under.OneSidedSelection(), 5),
        ("Instance hardness", "instance_hardness", {}, under.InstanceHardnessThreshold(), 3),
    ]
    small = frame[:2000]  # So that no round pays for imports.
    balanced(small, "instance_hardness")
    balanced(small, "kmeans_smote", min_share=0)
    for title, method, options, peer, rounds in races:
        theirs = partial(peer.fit_resample, frame.drop(columns="label"), frame["label"])
        yield Race(f"{title}, 20k x 8", 1, partial(balanced, frame, method, **options), theirs, rounds)
    frame = frame[:5000]  # On all the rows, the peer takes six minutes.
    theirs = partial(
        under.CondensedNearestNeighbour().fit_resample, frame.drop(columns="label"), frame["label"]
    )
    yield Race("Condensed nearest neighbour, 5k x 8", 1, partial(balanced, frame, "condensed_nn"), theirs, 3)
