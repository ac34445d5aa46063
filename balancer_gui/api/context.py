"""What the host lends to a method while it runs."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ..numerics.arrays import Ints
from ..numerics.progress import SILENT
from .resampling.neighbours import Distance, Neighbours, NeighbourSearch
from .resampling.rows import Rows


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
        return self._search.find(rows, k, of, among, distance, self.progress, farthest)

    def part(self, start: float, end: float) -> "Context":
        """A context for a task that takes up this stretch of the progress bar."""
        return replace(self, progress=lambda share: self.progress(start + (end - start) * share))

    def for_column(self, name: str) -> "Context":
        """A context whose notes name this column."""
        return replace(self, columns=(name,), warn=lambda text: self.warn(f"Column '{name}': {text}"))
