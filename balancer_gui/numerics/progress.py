"""Reporting how far long work has come, and stopping it."""

from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Progress:
    """Call it with the share done. `report` gets the overall share and a label, and may raise Cancelled."""

    report: Callable[[float, str], None] = lambda _share, _label: None
    label: str = ""
    start: float = 0.0
    end: float = 1.0
    forewarn: Callable[[str], None] = lambda _sentence: None
    """Tells the analyst at once that a long wait lies ahead."""
    rounds: float = 1.0
    """How many times in a row work like this is done, as in the folds of an evaluation."""

    def __call__(self, share: float) -> None:
        self.report(self._overall(share), self.label)

    def part(self, start: float, end: float, label: str = "") -> "Progress":
        """The progress of a task that takes up this stretch of the whole."""
        return replace(self, label=label or self.label, start=self._overall(start), end=self._overall(end))

    def expect(self, seconds: float) -> None:
        """Call it before work that may be long, with a rough guess."""
        if (minutes := seconds * self.rounds / 60) >= 1:
            self.forewarn(f"{self.label[:50] or 'This'} may take {_roughly(minutes)} on a table this large.")

    def _overall(self, share: float) -> float:
        return self.start + (self.end - self.start) * (0.0 if share < 0 else 1.0 if share > 1 else share)


SILENT = Progress()


def _roughly(minutes: float) -> str:
    if minutes < 5:
        return "a few minutes"
    return f"about {float(f'{minutes:.1g}'):.0f} minutes" if minutes < 55 else "an hour or more"


class Cancelled(BaseException):
    """The work is no longer wanted. It is no Exception, so a plugin's own handlers let it pass."""
