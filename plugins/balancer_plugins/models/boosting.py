"""Gradient-boosted trees."""

from typing import Any

from pydantic import Field

from balancer_gui.api import Model

from .. import references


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
            early_stopping=False,  # It would split off rows after balancing, and be flattered by them.
            random_state=seed,
        )
