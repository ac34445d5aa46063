"""A random forest."""

from typing import Any

from pydantic import Field

from balancer_gui.api import Model

from .. import references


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
