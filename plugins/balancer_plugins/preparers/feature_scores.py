"""How much each column tells about the class. A column's gaps are left out of its score."""

from collections.abc import Sequence

import numpy as np

from balancer_gui.api import Column, Context, Floats, Ints

_MOST_OF_A_CLASS = 10_000


def mutual_information(columns: Sequence[Column], labels: Ints, context: Context) -> Floats:
    """Its estimate is slow, so a large class is sampled."""
    from sklearn.feature_selection import mutual_info_classif  # It takes a second to import.

    rows = np.flatnonzero(labels >= 0)
    for label in np.flatnonzero(np.bincount(labels[rows]) > _MOST_OF_A_CLASS):
        rows = np.setdiff1d(rows, context.rng.permutation(np.flatnonzero(labels == label))[_MOST_OF_A_CLASS:])
    scores, seed = np.zeros(len(columns)), int(context.rng.integers(2**31))
    for at, column in enumerate(columns):
        context.progress(at / len(columns))
        is_discrete = column.kind not in ("number", "integer")
        values = (column.codes(list(column.counts)) if is_discrete else column.numbers)[rows]
        filled = values >= 0 if is_discrete else np.isfinite(values)
        if np.bincount(labels[rows][filled]).max(initial=0) > 1:
            (score,) = mutual_info_classif(
                values[filled, None], labels[rows][filled], discrete_features=is_discrete, random_state=seed
            )
            scores[at] = score * filled.mean()  # A gap tells nothing.
    return scores


def anova(columns: Sequence[Column], labels: Ints, context: Context) -> Floats:
    """The F statistic. A column of labels gets that of its best one-hot flag."""
    scores = np.zeros(len(columns))
    for at, column in enumerate(columns):
        context.progress(at / len(columns))
        usable = (labels >= 0) & (np.isfinite(column.numbers) if column.holds_numbers else ~column.gaps)
        if len(classes := labels[usable]) < 3:
            continue
        sizes = np.bincount(classes)
        if column.kind in ("number", "integer"):
            values = column.numbers[usable] - column.numbers[usable].mean()
            sums, squares = np.bincount(classes, values)[None], np.array([values @ values])
        else:
            cells = column.codes(list(column.counts))[usable].astype(np.intp) * len(sizes) + classes
            sums = np.bincount(cells, minlength=len(column.counts) * len(sizes)).reshape(-1, len(sizes))
            squares = sums.sum(axis=1)
        scores[at] = np.nan_to_num(_f_statistic(sums[:, sizes > 0], squares, sizes[sizes > 0])).max()
    return scores


def _f_statistic(sums: Floats | Ints, squares: Floats, sizes: Ints) -> Floats:
    """For each variable, from its sum in each class and its sum of squares."""
    rows, explained = sizes.sum(), (sums * sums / sizes).sum(axis=1)
    between, within = explained - sums.sum(axis=1) ** 2 / rows, np.maximum(squares - explained, 0)
    return (between / (len(sizes) - 1)) / (within / (rows - len(sizes)))


SCORES = {"mutual_information": mutual_information, "anova": anova}
