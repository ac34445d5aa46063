"""Defines the built-in classifiers that an evaluation can train. Each wraps one from scikit-learn."""

from typing import Any

from pydantic import Field

from balancer_gui.api import Floats, Ints, Model, hookimpl

from . import references


class Linear(Model):
    """Predicts from a weighted sum of the features.

    Use it for a fast first result. Balancing rarely improves it.
    """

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
        title="Regularisation strength",
        description="A larger value keeps the coefficients smaller. It is 1 / C in scikit-learn.",
    )

    def estimator(self, seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(C=1 / self.penalty, max_iter=300)


class Trees(Model):
    """Averages many decision trees.

    Use it when there are non-linear effects or interactions between features.
    """

    id = "trees"
    title = "Random forest"
    rank = 2
    source = "Breiman, 2001; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Breiman, L. (2001). Random forests. Machine Learning, 45(1), 5–32.",
        references.SCIKIT_LEARN,
    )
    grows_by = "n_estimators"

    trees: int = Field(
        default=100,
        ge=1,
        le=500,
        title="Number of trees",
        description="More trees give more stable results, but take longer.",
    )
    leaf_rows: int = Field(
        default=2,
        ge=1,
        le=100,
        title="Minimum rows per leaf",
        description="A larger number gives smoother probabilities.",
    )

    def estimator(self, seed: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(self.trees, min_samples_leaf=self.leaf_rows, random_state=seed)


class NearestNeighbours(Model):
    """Predicts from the most similar rows.

    Of the built-in models, this is the one that balancing improves most often.
    """

    id = "neighbours"
    title = "Nearest neighbours"
    rank = 3
    source = "Cover and Hart, 1967; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Cover, T., & Hart, P. (1967). Nearest neighbor pattern classification. IEEE Transactions on "
        "Information Theory, 13(1), 21–27.",
        references.SCIKIT_LEARN,
    )

    k: int = Field(
        default=5,
        ge=1,
        le=100,
        title="Neighbours (k)",
        description="This many of the nearest training rows vote on the class.",
    )

    def estimator(self, seed: int) -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        class CappedNeighbours(KNeighborsClassifier):
            def fit(self, features: Floats, labels: Ints) -> Any:
                self.n_neighbors: int = min(self.n_neighbors, len(labels))
                return super().fit(features, labels)

        return CappedNeighbours(self.k)


class Boosting(Model):
    """Adds trees that correct earlier errors.

    Use it if you plan to train LightGBM or XGBoost, which work in the same way.
    """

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

    rounds: int = Field(
        default=100,
        ge=1,
        le=1000,
        title="Boosting rounds",
        description="Each round adds one tree, or one for each class if there are more than two classes.",
    )
    learning_rate: float = Field(
        default=0.1,
        ge=0.001,
        le=1,
        description="A smaller rate gives each tree less weight, so more rounds are needed.",
    )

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
