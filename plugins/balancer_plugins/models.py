"""Defines the built-in classifiers that an evaluation can train. Each wraps one from scikit-learn."""

from typing import Any

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Floats,
    Ints,
    Model,
    StoredModel,
    hookimpl,
    store_additive,
    store_boosting,
    store_forest,
    store_linear,
    store_naive_bayes,
    store_network,
)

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

    def stored(self, estimator: Any, features: Floats) -> StoredModel:
        return store_linear(estimator, features)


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

    def stored(self, estimator: Any, features: Floats) -> StoredModel:
        return store_forest(estimator, features)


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

    def stored(self, estimator: Any, features: Floats) -> StoredModel:
        return store_boosting(estimator, features)


class Additive(Model):
    """Adds up one curve for each feature.

    Use it when effects are not linear, and each prediction must be easy to explain.
    """

    id = "additive"
    title = "Additive model"
    rank = 5
    source = "Lou, Caruana and Gehrke, 2012; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Lou, Y., Caruana, R., & Gehrke, J. (2012). Intelligible models for classification and regression. "
        "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining, 150–158.",
        references.SCIKIT_LEARN,
    )
    most_rows = 50_000
    grows_by = "max_iter"

    rounds: int = Field(
        default=200,
        ge=1,
        le=1000,
        title="Boosting rounds",
        description="Each round adjusts the curve of one feature. More rounds give more detailed curves.",
    )

    def estimator(self, seed: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(
            max_iter=self.rounds,
            max_leaf_nodes=3,
            interaction_cst="no_interactions",
            l2_regularization=1.0,  # This and the next have the same reasons as in `Boosting`.
            early_stopping=False,
            random_state=seed,
        )

    def stored(self, estimator: Any, features: Floats) -> StoredModel:
        return store_additive(estimator, features)


class Tree(Model):
    """Predicts with one small decision tree.

    Use it when you need rules that people can read. It is usually less accurate than a random forest.
    """

    id = "tree"
    title = "Decision tree"
    rank = 6
    source = "Breiman et al., 1984; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Breiman, L., Friedman, J. H., Olshen, R. A., & Stone, C. J. (1984). Classification and regression "
        "trees. Wadsworth.",
        references.SCIKIT_LEARN,
    )
    most_rows = 100_000

    depth: int = Field(
        default=4,
        ge=1,
        le=10,
        title="Maximum depth",
        description="A rule has at most this many conditions.",
    )
    leaf_rows: int = Field(
        default=10,
        ge=1,
        le=1000,
        title="Minimum rows per leaf",
        description="A larger number gives smoother probabilities.",
    )

    def estimator(self, seed: int) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(
            max_depth=self.depth, min_samples_leaf=self.leaf_rows, random_state=seed
        )

    def stored(self, estimator: Any, features: Floats) -> StoredModel:
        return store_forest(estimator, features)


class NaiveBayes(Model):
    """Treats the features as independent.

    Use it as a fast baseline, or when there are very few rows. It assumes that each feature is normally
    distributed within each class.
    """

    id = "naive_bayes"
    title = "Naive Bayes"
    rank = 7
    source = "Hand and Yu, 2001; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Hand, D. J., & Yu, K. (2001). Idiot's Bayes: Not so stupid after all? International Statistical "
        "Review, 69(3), 385–398.",
        references.SCIKIT_LEARN,
    )
    most_rows = 100_000

    smoothing: float = Field(
        default=0.01,
        ge=0.001,
        le=1,
        title="Variance smoothing",
        description="This share of the largest variance is added to every variance, so that one rare value "
        "cannot decide the class.",
    )

    def estimator(self, seed: int) -> Any:
        from sklearn.naive_bayes import GaussianNB

        class PositiveVariances(GaussianNB):
            def fit(self, features: Floats, labels: Ints, sample_weight: Floats | None = None) -> Any:
                super().fit(features, labels, sample_weight)
                if not np.ptp(features, axis=0).any():  # Smoothing adds nothing if all features are constant.
                    self.var_ = np.ones_like(self.theta_)
                return self

        return PositiveVariances(var_smoothing=self.smoothing)

    def stored(self, estimator: Any, features: Floats) -> StoredModel:
        return store_naive_bayes(estimator, features)


class SupportVectors(Model):
    """Finds a smooth boundary between the classes.

    Use it on small tables. It has a radial basis function (RBF) kernel. It cannot be saved, because it would
    contain training rows.
    """

    id = "svm"
    title = "Support vector machine"
    rank = 8
    source = "Cortes and Vapnik, 1995; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Cortes, C., & Vapnik, V. (1995). Support-vector networks. Machine Learning, 20(3), 273–297.",
        references.SCIKIT_LEARN,
    )
    most_rows = 5_000

    cost: float = Field(
        default=1.0,
        ge=0.01,
        le=100,
        title="Cost (C)",
        description="A larger value follows the training rows more closely, and takes longer.",
    )

    def estimator(self, seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression
        from sklearn.svm import SVC

        # SVC's own probabilities are deprecated. They and CalibratedClassifierCV both train five more times,
        # and the latter fails on tiny classes. An evaluation calibrates on unseen rows in any case.
        class WithProbabilities(SVC):
            def fit(self, features: Floats, labels: Ints, sample_weight: Floats | None = None) -> Any:
                super().fit(features, labels, sample_weight)
                self.link_ = LogisticRegression(max_iter=300).fit(
                    self._margins(features), labels, sample_weight
                )
                return self

            def predict_proba(self, features: Floats) -> Floats:
                return self.link_.predict_proba(self._margins(features))

            def _margins(self, features: Floats) -> Floats:
                return self.decision_function(features).reshape(len(features), -1)

        return WithProbabilities(C=self.cost, random_state=seed)


class Neural(Model):
    """Trains a network with one hidden layer.

    Use it on larger tables, when the features have smooth effects and interactions.
    """

    id = "neural"
    title = "Neural network"
    rank = 9
    source = "Rumelhart, Hinton and Williams, 1986; Pedregosa et al., 2011 (scikit-learn)"
    citations = (
        "Rumelhart, D. E., Hinton, G. E., & Williams, R. J. (1986). Learning representations by "
        "back-propagating errors. Nature, 323, 533–536.",
        references.SCIKIT_LEARN,
    )

    units: int = Field(
        default=32,
        ge=1,
        le=256,
        title="Hidden units",
        description="More units can learn more complex patterns, but need more rows.",
    )
    penalty: float = Field(
        default=0.1,
        ge=0.0001,
        le=100,
        title="Regularisation strength",
        description="A larger value keeps the weights smaller. It is alpha in scikit-learn.",
    )
    epochs: int = Field(
        default=50,
        ge=1,
        le=500,
        title="Maximum epochs",
        description="Training goes through all the rows at most this many times.",
    )

    def estimator(self, seed: int) -> Any:
        from sklearn.neural_network import MLPClassifier

        return MLPClassifier(
            (self.units,),
            alpha=self.penalty,
            learning_rate_init=0.01,  # With the usual 0.001, a small table needs hundreds of epochs.
            max_iter=self.epochs,
            random_state=seed,
        )

    def stored(self, estimator: Any, features: Floats) -> StoredModel:
        return store_network(estimator, features)


@hookimpl
def balancer_models() -> list[type[Model]]:
    return [Linear, Trees, NearestNeighbours, Boosting, Additive, Tree, NaiveBayes, SupportVectors, Neural]
