"""Defines `Context`, which gives a method random numbers, progress, notes, neighbours and row coordinates."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ..batches.batch import Batch
from ..messages import Message, Note, Refusal, Text, as_note, command_line
from ..numerics.arrays import Flags, Floats, Ints
from ..numerics.distance import Metric
from ..numerics.neighbours import Neighbours, NeighbourSearch
from ..numerics.progress import SILENT, OnProgress
from ..numerics.statistics import Span
from .choice_titles import ChoiceTitles
from .question import Question
from .rows import Rows

Distance = Annotated[
    Literal["standardised", "raw"],
    ChoiceTitles({"standardised": "Standardised values", "raw": "Raw values"}),
    Field(
        title="Distance",
        description="With standardised values, every column has the same weight in the distance between "
        "rows. With raw values, columns with large numbers count more.",
    ),
]


@dataclass(frozen=True, kw_only=True)
class Context:
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    """A method may draw random numbers only from this, so that one seed gives one result."""
    columns: tuple[str, ...] = ()
    """These are the names of the step's columns. For a normaliser, they are those of `values`."""
    progress: OnProgress = SILENT
    """Call it often with the share done. It raises when the analyst cancels."""
    warn: Callable[[Text | Note], None] = lambda _text: None
    """It tells the analyst of a guess, an adjustment or a shortfall."""
    expect: Callable[[float], None] = lambda _seconds: None
    """Call it before long work, with a rough guess in seconds. From a minute up, the analyst is told."""
    encoding: str | None = None
    """For a format's `read`, this is the encoding that the analyst chose, if any."""
    sheet: str | None = None
    """For a format's `read`, this is the one of its `sheets` that is to be read."""
    is_another_file: bool = False
    """A saved recipe or model is being applied. A batch may then be only a part of the file."""
    answered: frozenset[str] = frozenset()
    """The analyst has set these of the step's options again for this other file."""
    _matches: Callable[[str, Flags, Sequence[str], bool], None] | None = None
    _tables: Mapping[str, Callable[[], Batch]] = field(default_factory=dict)
    _search: NeighbourSearch = field(default_factory=NeighbourSearch)
    _known_span: tuple[Floats, Span] | None = None
    """The read-only values given to `fit_column`, and their range, which `extremes` reuses."""

    def table(self, name: str) -> Batch:
        """Return all rows and columns of another table, or ask the analyst for its file."""
        if name in self._tables:
            return self._tables[name]()
        template = Message(
            "This step needs the table {name!q}. Choose its file."
            if name
            else "This step needs another table. Choose one."
        )
        flag = command_line("--table", f"{name}=FILE") if name else "table=NAME --table NAME=FILE"
        raise Question.of("table_missing", template, flag=flag, name=name)

    def has_table(self, name: str) -> bool:
        return name in self._tables

    def count_matches(
        self, table: str, is_matched: Flags, examples: Sequence[str] = (), *, expects_all: bool = False
    ) -> None:
        """Say which rows of a batch have a match in another table, with a few keys that have none.

        The analyst is told the share of the whole file, and is asked if no row matches.
        With `expects_all`, rows without a match get a warning.
        """
        if self._matches:
            self._matches(table, is_matched, examples, expects_all)

    def neighbours(
        self,
        rows: Rows,
        k: int,
        *,
        of: Ints | None = None,
        among: Ints | None = None,
        distance: Distance = "standardised",
        farthest: bool = False,
    ) -> Neighbours:
        """Find the `k` nearest of the rows `among` to each of the rows `of`. Both default to all.

        The search is exact. A row is never its own neighbour, and of two rows equally near the earlier
        comes first. Where there are fewer than `k` other rows, all of them are returned.
        With `farthest`, the answer is the `k` farthest rows instead, farthest first.
        """
        of = _positions(of, rows)
        among = np.sort(_positions(among, rows))
        with refuse_on_overflow():
            return self._search.find(rows, k, of, among, distance, self.progress, farthest, self.expect)

    def coordinates(
        self, rows: Rows, *, of: Ints | None = None, distance: Distance = "standardised"
    ) -> Floats:
        """Return the rows `of` as finite numbers for a model or a clustering, placed as in `neighbours`.

        A category gets a column for each of its 30 commonest values.
        """
        with refuse_on_overflow():
            metric = Metric.fit(rows.numbers, distance == "standardised")
            return metric.to_points(rows.numbers, rows.categories, _positions(of, rows)).coordinates()

    def extremes(self, values: Floats) -> tuple[float, float]:
        """Return the least and the greatest value, without a search if they are already known."""
        if self._known_span and values is self._known_span[0]:
            low, high, _ = self._known_span[1]
            if low and high:  # A zero may be 0 or -0, depending on how it was found.
                return low, high
        return float(values.min()), float(values.max())

    def note(self, kind: str, template: Text, /, **values: Any) -> None:
        """Warn with data, so that many notes of one `kind` merge and a large file's counts add up.

        `template` is a whole sentence with `{named}` values. The values `columns` and `classes` are lists of
        the names that it is about, `count` is the number that adds up, and `merged` is the template for
        many such notes as one.
        """
        if len(self.columns) == 1:
            values.setdefault("columns", self.columns)
        self.warn(Note.of(kind, template, "warning", **values))

    def part(self, start: float, end: float) -> "Context":
        """Return a context for a task that takes up this stretch of the progress bar."""
        return replace(self, progress=lambda share: self.progress(start + (end - start) * share))

    def turn(self, position: int, count: int) -> "Context":
        """Return a context for one of `count` similar tasks. Its time estimates count `count` times."""
        part = self.part(position / count, (position + 1) / count)
        return replace(part, expect=lambda seconds: self.expect(seconds * count))

    def for_column(self, name: str) -> "Context":
        """Return a context whose notes name this column."""
        return replace(self, columns=(name,), warn=lambda text: self.warn(as_note(text).about_column(name)))


@contextmanager
def refuse_on_overflow() -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise Refusal.of(
            "values_too_large",
            "Some values are too large to calculate distances between rows. "
            "Clip or scale them in an earlier step.",
        ) from None


def _positions(given: Ints | None, rows: Rows) -> Ints:
    if given is None:
        return np.arange(len(rows))
    return np.flatnonzero(given) if np.asarray(given).dtype == bool else np.asarray(given, np.intp)
