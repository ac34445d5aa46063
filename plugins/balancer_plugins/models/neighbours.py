"""A vote among the nearest rows."""

from typing import Any

from pydantic import Field

from balancer_gui.api import Floats, Ints, Model

from .. import references


class NearestNeighbours(Model):
    """Lets the nearest training rows vote. Of these models, it gains from balancing most often."""

    id = "neighbours"
    title = "Nearest neighbours"
    rank = 3
    source = "Cover and Hart, 1967; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Cover, T., & Hart, P. (1967). Nearest neighbor pattern classification. IEEE Transactions on "
        "Information Theory, 13(1), 21–27.",
        references.SCIKIT_LEARN,
    )

    k: int = Field(default=5, ge=1, le=100, title="Neighbours", description="How many rows vote.")

    def estimator(self, seed: int) -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        class AtMostAllRows(KNeighborsClassifier):
            def fit(self, features: Floats, labels: Ints) -> Any:
                self.n_neighbors: int = min(self.n_neighbors, len(labels))
                return super().fit(features, labels)

        return AtMostAllRows(self.k)
