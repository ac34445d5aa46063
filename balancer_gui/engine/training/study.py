"""The rows and classes that an evaluation works on. They are bounded, so that its time and memory are."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...messages import Note, Refusal
from ...numerics.arrays import NONE, Ints
from ...numerics.parallel import thread_count
from ...numerics.statistics import MOST_FLAGS
from ..result import Result
from ..splitting.places import stratified_places
from ..stages.block import Block
from ..stages.stage import Stage

_MOST_CLASSES = 50
_FEW_CLASSES = 10
"""With more, fewer rows are used, since a tree keeps a number for each class in each node."""
_ENOUGH_OF_THE_SMALLER = 200
_LEAST_OF_A_CLASS = 10
_MOST_CELLS = 16_000_000
_MEMORY = 2**30


@dataclass(frozen=True, eq=False)
class Study:
    rows: Block
    """Real training rows that have a class. Held-out rows stay fit for one final test."""
    classes: Ints
    """The labels of the classes that take part, rising. Answers go by position in this."""
    scored: tuple[int, ...]
    """The positions of those that the scores are for: the smaller of two, or else all that can be split."""
    width: int
    most_trained: int
    """Where a resampler makes more rows than this, a model gets a sample of them."""
    is_whole: bool
    notes: tuple[Note, ...]

    @cached_property
    def sizes(self) -> Ints:
        return self.rows.class_counts(int(self.classes[-1]) + 1)[self.classes]

    def can_score(self, rows: Block) -> bool:
        present = np.unique(rows.labels)
        return len(present) > 1 and bool(np.isin(self.classes[list(self.scored)], present).any())

    @property
    def threads(self) -> int:
        one_fold = 32 * len(self.rows) * (self.width + 20 * len(self.classes))
        return max(min(thread_count(), _MEMORY // one_fold), 1)


def study_of(result: Result, most_rows: int) -> Study:
    real = result.split.truly_real(result.first.real)
    rows, names = real.where(real.labels != NONE), result.first.class_names
    sizes = rows.class_counts(len(names))
    if np.count_nonzero(sizes > 1) < 2:
        raise Refusal(
            "Evaluating needs a target with two classes of at least 2 rows each. Choose such a target."
        )
    notes, classes = [], np.flatnonzero(sizes)
    if made := len(result.first.real) - len(real):
        template = "The {count:# row|# rows} that an earlier balancing made {count:takes|take} no part."
        notes.append(Note.of("made_rows_left_out", template, count=made))
    if len(classes) > _MOST_CLASSES:
        classes, total = _sampled_classes(sizes), len(classes)
        rows = rows.where(np.isin(rows.labels, classes))
        template = (
            "The scores are for {count} of the {total} classes, from the largest to the smallest. With all "
            "of them, a model would score lower. To judge the whole table, merge classes."
        )
        notes.append(Note.of("classes_sampled", template, "warning", count=len(classes), total=total))
    sizes = sizes[classes]
    splittable = np.flatnonzero(sizes > 1)
    smallest = int(splittable[sizes[splittable] == sizes[splittable].min()][-1])
    scored = (smallest,) if len(splittable) == 2 else tuple(splittable.tolist())
    width = max(_feature_count(result.first), _feature_count(result.last), 1)
    most_rows = most_rows * _FEW_CLASSES // max(len(classes), _FEW_CLASSES)
    share = max(most_rows / len(rows), (len(scored) == 1) * _ENOUGH_OF_THE_SMALLER / sizes[smallest])
    # Balancing can make every class as large as the largest.
    share = min(share, 2 * _MOST_CELLS / (len(classes) * int(sizes.max()) * width))
    if share < 1:
        rows = _sampled_rows(rows, share, result.recipe.seed)
        template = (
            "The models use a sample of {count} of the {total} rows, in the same proportions, but with up to "
            "{least} rows of a very small class."
        )
        notes.append(
            Note.of("rows_sampled", template, count=len(rows), total=sizes.sum(), least=_LEAST_OF_A_CLASS)
        )
    most_trained = max(2 * len(rows), min(2 * most_rows, 2 * _MOST_CELLS // width))
    return Study(rows, classes, scored, width, most_trained, not notes, tuple(notes))


def for_one_model(result: Result, most_rows: int) -> Study:
    """A single model can afford the rows of all the folds' models together."""
    larger = study_of(result, 5 * most_rows)
    return replace(larger, rows=result.first.real) if larger.is_whole else larger


def _sampled_classes(sizes: Ints) -> Ints:
    """Evenly along the order of size."""
    by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]
    return np.unique(by_size[np.linspace(0, len(by_size) - 1, _MOST_CLASSES).round().astype(np.intp)])


def _sampled_rows(rows: Block, share: float, seed: int) -> Block:
    shares = np.maximum(share, _LEAST_OF_A_CLASS / np.maximum(np.bincount(rows.labels), 1))
    places = stratified_places(rows.labels, np.arange(len(rows)), seed, draw=2**16)  # No repeat's draw.
    return rows.where(places < shares[rows.labels])


def _feature_count(stage: Stage) -> int:
    """How many numbers a model gets for each row, at most."""
    flags = sum(min(len(stage.columns[name].levels) + 1, MOST_FLAGS) for name in stage.category_names)
    return len(stage.number_names) + flags
