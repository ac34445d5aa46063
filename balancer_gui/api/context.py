"""What the host lends to a method while it runs."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ..numerics.arrays import Ints
from ..numerics.neighbours import Neighbours, NeighbourSearch
from ..numerics.progress import SILENT
from .errors import Refusal
from .notes import Note, NoteText, note_in
from .rows import Rows

Distance = Annotated[
    Literal["standardised", "raw"],
    Field(
        title="Distance",
        description="Standardised gives every column the same say in which rows are near. "
        "Raw uses the values as they are, so columns with large numbers decide.",
    ),
]


TOO_LARGE = "Some values are too large to measure distances between. Clip or rescale them first."


@dataclass(frozen=True, kw_only=True)
class Context:
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    """The only source of chance that a method may use, so that a seed repeats."""
    columns: tuple[str, ...] = ()
    """For a normaliser: the names of the columns in `values`."""
    progress: Callable[[float], None] = SILENT
    """Call it often with the share done. It raises when the analyst cancels."""
    warn: Callable[[str], None] = lambda _text: None
    """Tell the analyst of a guess, an adjustment or a shortfall."""
    _search: NeighbourSearch = field(default_factory=NeighbourSearch)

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
        """The `k` nearest of the rows `among` to each of the rows `of`. Both default to all rows.

        The search is exact. A row is never its own neighbour, and of two rows equally near the earlier
        comes first. Where there are fewer than `k` other rows, all of them are returned.
        With `farthest`, the answer is the `k` farthest rows instead, farthest first.
        """
        everyone = np.arange(len(rows)) if of is None or among is None else np.empty(0, np.intp)
        of = everyone if of is None else np.asarray(of, np.intp)
        among = everyone if among is None else np.sort(np.asarray(among, np.intp))
        try:
            return self._search.find(rows, k, of, among, distance, self.progress, farthest)
        except OverflowError:
            raise Refusal(TOO_LARGE) from None

    def note(self, kind: str, template: str, /, **values: Any) -> None:
        """As `warn`, but as data, so that many notes of one `kind` merge and a large file's counts add up.

        `template` is a whole sentence with `{named}` values. The values `columns` and `classes` are lists of
        the names that it is about, `count` is the number that adds up, and `merged` is the template for
        many such notes as one.
        """
        if len(self.columns) == 1:
            values.setdefault("columns", self.columns)
        self.warn(NoteText.of(Note.of(kind, template, "warning", **values)))

    def part(self, start: float, end: float) -> "Context":
        """A context for a task that takes up this stretch of the progress bar."""
        return replace(self, progress=lambda share: self.progress(start + (end - start) * share))

    def for_column(self, name: str) -> "Context":
        """A context whose notes name this column."""

        def warn(text: str) -> None:
            self.warn(NoteText.of(note_in(text).about_column(name)))

        return replace(self, columns=(name,), warn=warn)
