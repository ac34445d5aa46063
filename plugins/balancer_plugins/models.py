"""Defines the built-in classifiers that an evaluation can train. Each wraps one from scikit-learn."""

from typing import Any

from pydantic import Field

from balancer_gui.api import Floats, Ints, Model, hookimpl

from . import references


class Linear(Model):
    """Weighs the columns and adds them up. It is quick, and seldom gains from balancing."""

    id = "linear"
    title = "Logistic regression"
    rank = 1
    source = "Cox, 1958; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Cox, D. R. (1958). The regression analysis of binary sequences. Journal of the Royal Statistical "
        "Society, Series B, 20(2), 215–242.",
        references.SCIKIT_LEARN,
    )
    most_rows = 100_000

    penalty: float = Field(
        default=1.0,
        ge=0.001,
        le=1000,
        description="How strongly large coefficients are held back. It is 1 / C in scikit-learn.",
    )

    def estimator(self, seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(C=1 / self.penalty, max_iter=300)


class Trees(Model):
    """Averages many decision trees. It finds curved borders, and columns that matter only together."""

    id = "trees"
    title = "Random forest"
    rank = 2
    source = "Breiman, 2001; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Breiman, L. (2001). Random forests. Machine Learning, 45(1), 5–32.",
        references.SCIKIT_LEARN,
    )
    grows_by = "n_estimators"

    trees: int = Field(default=100, ge=1, le=500, description="More trees are steadier, and slower.")
    leaf_rows: int = Field(
        default=2, ge=1, le=100, title="Least rows in a leaf", description="More rows give smoother risks."
    )

    def estimator(self, seed: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(self.trees, min_samples_leaf=self.leaf_rows, random_state=seed)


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

        class CappedNeighbours(KNeighborsClassifier):
            def fit(self, features: Floats, labels: Ints) -> Any:
                self.n_neighbors: int = min(self.n_neighbors, len(labels))
                return super().fit(features, labels)

        return CappedNeighbours(self.k)


class Boosting(Model):
    """Adds small trees, each to mend the errors of those before it, as LightGBM and XGBoost do."""

    id = "boosting"
    title = "Gradient boosting"
    rank = 4
    source = "Friedman, 2001; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Friedman, J. H. (2001). Greedy function approximation: A gradient boosting machine. Annals of "
        "Statistics, 29(5), 1189–1232.",
        references.SCIKIT_LEARN,
    )
    most_rows = 50_000
    grows_by = "max_iter"

    rounds: int = Field(default=100, ge=1, le=1000, description="How many trees are added.")
    learning_rate: float = Field(default=0.1, ge=0.001, le=1, description="How much each tree counts.")

    def estimator(self, seed: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(
            max_iter=self.rounds,
            learning_rate=self.learning_rate,
            l2_regularization=1.0,  # With none, a leaf with a few rare rows can get a huge value.
            early_stopping=False,  # Its check rows would be split off after balancing, and look too easy.
            random_state=seed,
        )


@hookimpl
def balancer_models() -> list[type[Model]]:
    return [Linear, Trees, NearestNeighbours, Boosting]
