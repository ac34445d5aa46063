"""Giving each column a context of its own, and long ones a thread."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np

from ...numerics.arrays import Floats
from ...numerics.parallel import in_parallel
from ...numerics.statistics import Span
from ..context import Context
from ..notes import NoteText, note_in

Answer = TypeVar("Answer")


class ColumnContext(Context):
    """Seeding a generator takes longer than most rules take on a short column, so it waits until asked."""

    _seed: tuple[int, int]

    @classmethod
    def of(cls, whole: Context, position: int, seed: int, warnings: list[str]) -> "ColumnContext":
        own, name, count = object.__new__(cls), whole.columns[position], len(whole.columns)
        vars(own).update(
            columns=(name,),
            progress=lambda share: whole.progress((position + share) / count),
            warn=lambda text: warnings.append(NoteText.of(note_in(text).about_column(name))),
            expect=lambda seconds: whole.expect(seconds * count),
            _search=whole._search,
            _seed=(seed, position),
        )
        return own

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    @property
    def drew(self) -> bool:
        if "rng" not in vars(self):
            return False
        return self.rng.bit_generator.state != np.random.default_rng(self._seed).bit_generator.state

    def knowing(self, values: Floats, span: Span) -> "ColumnContext":
        vars(self).update(_known=(values, span))
        return self

    def extremes(self, values: Floats) -> tuple[float, float]:
        known, span = vars(self).get("_known", (None, None))
        return (span.low, span.high) if values is known else super().extremes(values)


def for_each_column(
    work: Callable[[int, ColumnContext], Answer], rows: int, context: Context
) -> list[Answer]:
    """Long columns go on several threads.

    Each has its own notes and generator, so the order cannot matter.
    """
    seed = context.rng.bit_generator.state["state"]["state"]

    def one(position: int) -> tuple[Answer, list[str], bool]:
        warnings: list[str] = []
        own = ColumnContext.of(context, position, seed, warnings)
        return work(position, own), warnings, own.drew

    answers, count = [], len(context.columns)
    for answer, warnings, drew in in_parallel(one, range(count), context.progress, worthwhile=rows > 100_000):
        answers.append(answer)
        for text in warnings:
            context.warn(text)
        if drew:
            context.rng.random()  # The host tells by this that the result depends on the seed.
    return answers
