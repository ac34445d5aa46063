"""Giving each column a context of its own, and long ones a thread."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ...numerics.parallel import in_parallel
from ..context import Context
from ..notes import NoteText, note_in

Answer = TypeVar("Answer")


def for_each_column(
    work: Callable[[int, Context], Answer], rows: int, context: Context, *, may_draw: bool
) -> list[Answer]:
    """Each has its own notes and generator, so the order cannot matter."""
    seed, count = context.rng.bit_generator.state["state"]["state"], len(context.columns)

    def expect(seconds: float) -> None:
        context.expect(seconds * count)

    def one(position: int) -> tuple[Answer, list[str], bool]:
        name, warnings = context.columns[position], list[str]()
        # Seeding a generator takes longer than most rules take on a short column.
        rng = np.random.default_rng((seed, position)) if may_draw else context.rng
        unused = may_draw and rng.bit_generator.state
        own = Context(
            rng=rng,
            columns=(name,),
            progress=lambda share: context.progress((position + share) / count),
            warn=lambda text: warnings.append(NoteText.of(note_in(text).about_column(name))),
            expect=expect,
            _search=context._search,
        )
        return work(position, own), warnings, may_draw and rng.bit_generator.state != unused

    answers = []
    for answer, warnings, drew in in_parallel(one, range(count), context.progress, worthwhile=rows > 100_000):
        answers.append(answer)
        for text in warnings:
            context.warn(text)
        if drew:
            context.rng.random()  # The host tells by this that the result depends on the seed.
    return answers
