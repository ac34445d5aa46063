"""Shrinks a large class by clustering it, and keeping the real row nearest to each cluster's centre."""

import numpy as np

from balancer_gui.api import Context, Distance, Ints, Rows

from .base import Undersampler
from .k_means import k_means, nearest_centres


class ClusterCentroids(Undersampler):
    """Keeps one typical majority row per cluster.

    Use it when a few rows must represent a whole class. It keeps the real row nearest to the centre of each
    cluster.
    """

    id = "cluster_centroids"
    title = "Cluster centroids"
    also_called = ("k-means undersampling", "prototypes")
    rank = 3
    main_options = ("amount",)
    source = "Lin, Tsai, Hu and Jhang, 2017"
    citations = (
        "Lin, W.-C., Tsai, C.-F., Hu, Y.-H., & Jhang, J.-S. (2017). Clustering-based undersampling in "
        "class-imbalanced data. Information Sciences, 409–410, 17–26.",
    )
    is_slow = True
    rarely_needed = True

    distance: Distance = "standardised"

    def rows_to_keep(self, rows: Rows, label: int, count: int, context: Context) -> Ints:
        members = rows.members(label)
        if not count:
            return members[:0]
        points = context.coordinates(rows, of=members, distance=self.distance)
        centres = k_means(points, count, context.part(0, 0.9))
        clusters, squared = nearest_centres(points, centres, context.part(0.9, 1))
        by_distance = np.argsort(squared, kind="stable")
        central = by_distance[np.unique(clusters[by_distance], return_index=True)[1]]
        # Equal rows share a cluster, so there may be too few clusters.
        spare = context.rng.choice(np.delete(members, central), count - len(central), replace=False)
        return np.append(members[central], spare)
