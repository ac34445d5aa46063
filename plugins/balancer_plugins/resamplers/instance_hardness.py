"""Shrinks large classes by removing the rows that a random forest misclassifies most often."""

import numpy as np
from pydantic import Field

from balancer_gui.api import Amount, Change, Context, Floats, Purpose, Refusal, Rows

from .base import BuiltInResampler

_MOST_DRAWN = 20_000
"""A tree learns from at most this many rows, since it cannot be cancelled while it grows."""


class InstanceHardness(BuiltInResampler):
    """Removes hard-to-classify majority rows.

    Use it when some majority rows have the wrong class. It strongly favours the minority class.
    """

    id = "instance_hardness"
    title = "Instance hardness"
    also_called = ("InstanceHardnessThreshold", "IHT")
    purpose = Purpose.SHRINK
    rank = 4
    main_options = ("amount",)
    source = "Smith, Martinez and Giraud-Carrier, 2014"
    citations = (
        "Smith, M. R., Martinez, T., & Giraud-Carrier, C. (2014). An instance level analysis of data "
        "complexity. Machine Learning, 95(2), 225–256.",
    )
    is_slow = True
    rarely_needed = True

    amount: Amount = Amount()
    trees: int = Field(
        default=100,
        ge=10,
        le=500,
        title="Number of trees",
        description="A random forest finds the rows that are hard to classify. More trees give more stable "
        "results, but take longer.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        if np.count_nonzero(rows.counts) < 2:
            raise Refusal.of(
                "one_class",
                "The target has only one class, but this method needs at least two. Choose another target, "
                "or use random undersampling.",
            )
        asked = self.amount.shrunk(rows, context)
        if (asked == rows.counts).all():
            return Change(asked=asked)
        # Many rows are never misclassified, and chance decides among them.
        order = np.lexsort((context.rng.random(len(rows)), self._hardness(rows, context), rows.labels))
        labels = rows.labels[order]
        easier_rows = np.arange(len(rows)) - np.searchsorted(labels, labels)
        return Change(dropped=order[easier_rows >= asked[labels]], asked=asked)

    def _hardness(self, rows: Rows, context: Context) -> Floats:
        """Return each row's out-of-bag error: how often the trees that did not see it misclassify it."""
        from sklearn.tree import DecisionTreeClassifier  # It is slow to import.

        points = context.coordinates(rows).astype(np.float32)
        count = min(len(rows), _MOST_DRAWN)
        fit_seconds = count * np.sqrt(points.shape[1]) * (40 + len(rows.counts)) * 4e-8
        context.expect(self.trees * (fit_seconds + len(rows) * 2e-7))
        tested = np.zeros(len(rows))
        errors = np.zeros(len(rows))
        for done in range(self.trees):
            context.progress(done / self.trees)
            drawn, times = np.unique(context.rng.integers(len(rows), size=count), return_counts=True)
            tree = DecisionTreeClassifier(max_features="sqrt", random_state=int(context.rng.integers(2**31)))
            tree.fit(points[drawn], rows.labels[drawn], times)
            unseen = np.ones(len(rows), bool)
            unseen[drawn] = False
            # Each leaf's class is looked up, since `predict` would make a table of rows by classes.
            predicted = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)][tree.apply(points)]
            tested += unseen
            errors += unseen & (predicted != rows.labels)
        return errors / np.maximum(tested, 1)
