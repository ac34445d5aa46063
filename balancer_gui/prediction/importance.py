"""Measures what drives a model's predictions, as the fall in PR-AUC when one column's values are shuffled."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..api.stored_model import StoredModel
from ..engine.training.features import FeatureEncoder, Inputs
from ..evaluation.scores import Ranking, precision_areas
from ..numerics.arrays import Ints
from ..numerics.progress import Progress

_MOST_COLUMNS = 40
_ROWS_FOR_A_SHORTLIST = 200
_SHUFFLES = 3


def permutation_importance(
    model: StoredModel,
    encoder: FeatureEncoder,
    inputs: Inputs,
    truth: Ints,
    scored: Sequence[int],
    groups: Mapping[str, Sequence[int]],
    progress: Progress,
) -> dict[str, float]:
    """`groups` gives each column's features, which are shuffled together. The rows must be unseen."""
    labels = [label for label in scored if (truth == label).any()]
    if not labels:
        return {}

    def pr_auc(given: Inputs) -> float:
        probabilities = model.probabilities(encoder.encode(given))
        rankings = (Ranking(truth == label, probabilities[:, label]) for label in labels)
        return float(np.mean([precision_areas(*ranking.counts())[-1] for ranking in rankings]))

    unshuffled = pr_auc(inputs)
    rng = np.random.default_rng(0)
    orders = [rng.permutation(len(truth)) for _ in range(_SHUFFLES)]
    names = _shortlist(model, encoder, inputs, truth, groups)
    falls = {}
    for done, name in enumerate(names):
        progress(done / len(names))
        own = set(groups[name])
        shuffled = (
            [values[order] if at in own else values for at, values in enumerate(inputs)] for order in orders
        )
        falls[name] = unshuffled - float(np.mean([pr_auc(given) for given in shuffled]))
    return falls


def _shortlist(
    model: StoredModel,
    encoder: FeatureEncoder,
    inputs: Inputs,
    truth: Ints,
    groups: Mapping[str, Sequence[int]],
) -> list[str]:
    """Of many columns, return those that contribute most to the scores of a few rows."""
    if len(groups) <= _MOST_COLUMNS:
        return list(groups)
    rows = slice(None, None, len(truth) // _ROWS_FOR_A_SHORTLIST + 1)
    sizes = np.abs(model.contributions(encoder.encode(inputs, rows), truth[rows])).mean(axis=0)
    by_feature = np.add.reduceat(sizes, encoder.starts[:-1])
    return sorted(groups, key=lambda name: -by_feature[list(groups[name])].sum())[:_MOST_COLUMNS]
