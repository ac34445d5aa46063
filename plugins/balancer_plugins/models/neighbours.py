"""A vote among the nearest rows."""

from typing import Any

from pydantic import Field

from balancer_gui.api import Floats, Ints, Model


class NearestNeighbours(Model):
    """Lets the nearest training rows vote. Of these models, it gains from balancing most often."""

    id = "neighbours"
    title = "Nearest neighbours"
    rank = 3
    source = "scikit-learn, KNeighborsClassifier"

    k: int = Field(default=5, ge=1, le=100, title="Neighbours", description="How many rows vote.")

    def estimator(self, seed: int) -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        class AtMostAllRows(KNeighborsClassifier):
            def fit(self, features: Floats, labels: Ints) -> Any:
                self.n_neighbors: int = min(self.n_neighbors, len(labels))
                return super().fit(features, labels)

        return AtMostAllRows(self.k)
