"""Logistic regression."""

from typing import Any

from pydantic import Field

from balancer_gui.api import Model

from .. import references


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
