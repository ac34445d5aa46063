"""Defines k-means SMOTE, which makes synthetic rows only inside the clusters that a class dominates."""

from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import Change, Context, Floats, Ints, Neighbours, NewRows, Rows, Slider, grow_classes

from .k_means import k_means, nearest_centres
from .smote import Smote

_SAMPLE_PER_CLUSTER = 256
_SPARSITY_SAMPLE = 200


class KMeansSmote(Smote):
    """Runs SMOTE inside clusters of minority rows.

    Use it when a minority class forms several separate groups.
    """

    id = "kmeans_smote"
    title = "k-means SMOTE"
    also_called = ("cluster SMOTE",)
    rank = 7
    main_options = ("amount", "clusters")
    source = "Douzas, Bacao and Last, 2018"
    citations = (
        "Douzas, G., Bacao, F., & Last, F. (2018). Improving imbalanced learning through a heuristic "
        "oversampling method based on k-means and SMOTE. Information Sciences, 465, 1–20.",
    )
    rarely_needed = True

    clusters: Annotated[int, Slider(2, 100)] = Field(
        default=20,
        ge=1,
        le=1000,
        title="Number of clusters",
        description="The rows are split into this many clusters. More clusters can find smaller groups.",
    )
    min_share: float = Field(
        default=0.5,
        ge=0,
        le=1,
        title="Minimum class proportion",
        description="A class is oversampled only in clusters where it has at least this proportion of the "
        "rows, and more than k rows.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        points = context.coordinates(rows, distance=self.distance)
        clusters = self._clusters(points, context.part(0, 0.6))
        sizes = np.bincount(clusters)

        def make(members: Ints, count: int, context: Context) -> NewRows:
            name = rows.class_names[rows.labels[members[0]]]
            class_sizes = np.bincount(clusters[members], minlength=len(sizes))
            chosen = np.flatnonzero((class_sizes >= self.min_share * sizes) & (class_sizes > self.k))
            if not len(chosen):
                context.note(
                    "no_usable_cluster",
                    "No cluster has enough rows of class {classes}, so ordinary SMOTE was used. Try more "
                    "clusters, or a lower minimum class proportion.",
                    classes=[name],
                    merged="No cluster has enough rows of {classes:# class|# classes}, so ordinary SMOTE "
                    "was used: {classes}. Try more clusters, or a lower minimum class proportion.",
                )
                return self.grow_class(rows, members, count, context)
            groups = [members[clusters[members] == cluster] for cluster in chosen]
            sparsities = np.array([_log_sparsity(points[group], rows, context.rng) for group in groups])
            group_sizes = class_sizes[chosen]
            weights = np.repeat(np.exp(sparsities - sparsities.max()) / group_sizes, group_sizes)
            _note_few_parents(weights, name, len(members), context)
            found = [self.class_neighbours(rows, group, group, context.part(0, 0)) for group in groups]
            neighbours = Neighbours(
                np.concatenate(groups),
                np.concatenate([cluster.nearest for cluster in found]),
                np.concatenate([cluster.distances for cluster in found]),
            )
            return self.grow_from(rows, neighbours, weights, count, context)

        return grow_classes(rows, self.amount, context.part(0.6, 1), make)

    def _clusters(self, points: Floats, context: Context) -> Ints:
        sample = _sample(points, _SAMPLE_PER_CLUSTER * self.clusters, context.rng)
        centres = k_means(sample, self.clusters, context.part(0, 0.7))
        return nearest_centres(points, centres, context.part(0.7, 1))[0]


def _sample(points: Floats, most: int, rng: np.random.Generator) -> Floats:
    return points if len(points) <= most else rng.choice(points, most, replace=False)


def _log_sparsity(points: Floats, rows: Rows, rng: np.random.Generator) -> float:
    """Return the log of a cluster's sparsity: mean distance ** number of features / number of points."""
    from scipy.spatial.distance import pdist  # It is slow to import.

    sample = _sample(points, _SPARSITY_SAMPLE, rng)
    features = len(rows.number_names) + len(rows.category_names)
    return features * np.log(max(pdist(sample).mean(), 1e-300)) - np.log(len(points))


def _note_few_parents(weights: Floats, name: str, size: int, context: Context) -> None:
    main_parents = np.searchsorted(np.cumsum(np.sort(weights)[::-1]), 0.9 * weights.sum()) + 1
    if main_parents < size / 3:
        context.note(
            "few_seeds",
            "In class {classes}, 90% of the synthetic rows come from only {parents} of the {size} real "
            "rows. Try fewer clusters and a lower minimum class proportion.",
            classes=[name],
            parents=main_parents,
            size=size,
            merged="In {classes:# class|# classes}, most synthetic rows come from only a few real rows: "
            "{classes}. Try fewer clusters and a lower minimum class proportion.",
        )
