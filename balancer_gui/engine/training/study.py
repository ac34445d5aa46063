"""Selects the rows and classes that an evaluation uses, and samples them to bound its time and memory."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...messages import Message, Note, Refusal
from ...numerics.arrays import MISSING_CODE, Ints
from ...numerics.parallel import thread_count
from ...numerics.statistics import MOST_INDICATORS
from ..result import Result
from ..splitting.places import stratified_places
from ..stages.block import Block
from ..stages.stage import Stage

_MOST_CLASSES = 50
_FEW_CLASSES = 10
"""With more classes, fewer rows are used, since a tree keeps a number for each class in each node."""
_ENOUGH_MINORITY_ROWS = 200
_LEAST_OF_A_CLASS = 10
_MOST_CELLS = 16_000_000
_MEMORY = 2**30


@dataclass(frozen=True, eq=False)
class Study:
    rows: Block
    """These are real training rows that have a class. The test set is kept for one final test."""
    classes: Ints
    """These are the labels of the classes that take part, ascending. Predictions are positions in this."""
    scored: tuple[int, ...]
    """These are the positions of the scored classes: the smaller of two, or else all that can be split."""
    feature_count: int
    most_trained: int
    """If a resampler makes more rows than this, a model gets a sample of them."""
    notes: tuple[Note, ...]

    @cached_property
    def sizes(self) -> Ints:
        return self.rows.class_counts(int(self.classes[-1]) + 1)[self.classes]

    def can_score(self, rows: Block) -> bool:
        present = np.unique(rows.labels)
        return len(present) > 1 and bool(np.isin(self.classes[list(self.scored)], present).any())

    @property
    def threads(self) -> int:
        bytes_per_fold = 32 * len(self.rows) * (self.feature_count + 20 * len(self.classes))
        return max(min(thread_count(), _MEMORY // bytes_per_fold), 1)


def make_study(result: Result, most_rows: int) -> Study:
    real = result.split.without_synthetic(result.first.real)
    rows = real.where(real.labels != MISSING_CODE)
    sizes = rows.class_counts(len(result.first.class_names))
    if np.count_nonzero(sizes > 1) < 2:
        raise Refusal.of(
            "too_few_classes",
            "An evaluation needs a target with at least two classes of 2 or more rows each. Choose another "
            "target.",
        )
    notes = []
    if synthetic := len(result.first.real) - len(real):
        template = Message(
            "{count:# row is|# rows are} left out, because {count:it was|they were} added by earlier "
            "balancing."
        )
        notes.append(Note.of("made_rows_left_out", template, count=synthetic))
    classes = np.flatnonzero(sizes)
    if (total := len(classes)) > _MOST_CLASSES:
        classes = _sampled_classes(sizes)
        rows = rows.where(np.isin(rows.labels, classes))
        template = Message(
            "The scores cover only {count} of the {total} classes, so they look better than they would for "
            "all classes. To evaluate the whole table, merge some classes."
        )
        notes.append(Note.of("classes_sampled", template, "warning", count=len(classes), total=total))
    sizes = sizes[classes]
    splittable = np.flatnonzero(sizes > 1)
    smallest = int(splittable[sizes[splittable] == sizes[splittable].min()][-1])
    scored = (smallest,) if len(splittable) == 2 else tuple(splittable.tolist())
    feature_count = max(_most_features(result.first), _most_features(result.last), 1)
    most_rows = most_rows * _FEW_CLASSES // max(len(classes), _FEW_CLASSES)
    share = max(most_rows / len(rows), (len(scored) == 1) * _ENOUGH_MINORITY_ROWS / sizes[smallest])
    # Balancing can make every class as large as the largest.
    share = min(share, 2 * _MOST_CELLS / (len(classes) * int(sizes.max()) * feature_count))
    if share < 1:
        rows = _sampled_rows(rows, share, result.recipe.seed)
        template = Message(
            "The models use a stratified sample of {count} of the {total} rows. A very small class keeps "
            "up to {least} rows."
        )
        note = Note.of("rows_sampled", template, count=len(rows), total=sizes.sum(), least=_LEAST_OF_A_CLASS)
        notes.append(note)
    most_trained = max(2 * len(rows), min(2 * most_rows, 2 * _MOST_CELLS // feature_count))
    return Study(rows, classes, scored, feature_count, most_trained, tuple(notes))


def study_for_one_model(result: Result, most_rows: int) -> Study:
    """Return a larger study, since one model can afford as many rows as all the folds' models together."""
    study = make_study(result, 5 * most_rows)
    leaves_rows_out = bool(study.notes)
    return study if leaves_rows_out else replace(study, rows=result.first.real)


def _sampled_classes(sizes: Ints) -> Ints:
    """Return classes that are evenly spaced in the order of their sizes."""
    by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]
    return np.unique(by_size[np.linspace(0, len(by_size) - 1, _MOST_CLASSES).round().astype(np.intp)])


def _sampled_rows(rows: Block, share: float, seed: int) -> Block:
    shares = np.maximum(share, _LEAST_OF_A_CLASS / np.maximum(np.bincount(rows.labels), 1))
    places = stratified_places(rows.labels, np.arange(len(rows)), seed, draw=2**16)  # No fold uses this draw.
    return rows.where(places < shares[rows.labels])


def _most_features(stage: Stage) -> int:
    flags = sum(min(len(stage.columns[name].levels) + 1, MOST_INDICATORS) for name in stage.category_names)
    return len(stage.number_names) + flags
