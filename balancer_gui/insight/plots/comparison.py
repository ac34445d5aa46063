"""The two stages that the views compare."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass

from ...engine.result import Result
from ...engine.stages.stage import Stage
from ...engine.steps.normalising import Fit


@dataclass(frozen=True, eq=False)
class Side:
    title: str
    stage: Stage
    fits: tuple[Fit, ...]
    """The normalisers that have run so far."""

    def units(self, columns: Collection[str]) -> Hashable:
        """Equal for two sides if these columns mean the same on both."""
        touching = [fit for fit in self.fits if not set(fit.columns).isdisjoint(columns)]
        return tuple(repr(fit.method) for fit in touching)


def sides(result: Result, step: int | None = None) -> tuple[Side, Side]:
    """The table around one step, or around them all."""

    def after(count: int, title: str) -> Side:
        done = result.outcomes[:count]
        return Side(title, done[-1].after if done else result.first, tuple(o.fit for o in done if o.fit))

    if step is None or step >= len(result.outcomes):
        return after(0, "Before"), after(len(result.outcomes), "After")
    name = result.outcomes[step].title
    return after(step, f"Before {name}"), after(step + 1, f"After {name}")
