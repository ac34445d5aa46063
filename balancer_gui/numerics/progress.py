"""Lets long work report how far it has come, warn of a long wait, and be cancelled."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..messages import Message, Text

OnProgress = Callable[[float], None]
"""Work calls this with the share that is done. It may raise Cancelled."""


@dataclass(frozen=True)
class Progress:
    """Call it with the share done. `report` gets the overall share and a label, and may raise Cancelled."""

    report: Callable[[float, Text], None] = lambda _share, _label: None
    label: Text = ""
    start: float = 0.0
    end: float = 1.0
    forewarn: Callable[[Message], None] = lambda _sentence: None
    """It tells the analyst at once that a long wait lies ahead."""
    rounds: float = 1.0
    """Work like this is done so many times in a row, as in the folds of an evaluation."""

    def __call__(self, share: float) -> None:
        self.report(self._overall(share), self.label)

    def part(self, start: float, end: float, label: Text = "") -> "Progress":
        """Return the progress of a task that takes up this stretch of the whole."""
        return replace(self, label=label or self.label, start=self._overall(start), end=self._overall(end))

    def expect(self, seconds: float) -> None:
        """Call this before work that may be long, with a rough guess of how long."""
        if (minutes := seconds * self.rounds / 60) >= 1:
            self.forewarn(_long_wait(self.label, minutes))

    def _overall(self, share: float) -> float:
        if not 0.0 <= share <= 1.0:
            share = min(max(share, 0.0), 1.0)
        return self.start + (self.end - self.start) * share


SILENT = Progress()


def _long_wait(task: Text, minutes: float) -> Message:
    if minutes < 5:
        template = Message("{task:.50t} may take a few minutes, because the table is large.")
    elif minutes < 55:
        template = Message("{task:.50t} may take about {minutes:.0f} minutes, because the table is large.")
    else:
        template = Message("{task:.50t} may take an hour or more, because the table is large.")
    return Message(template, task=task or Message("This task"), minutes=float(f"{minutes:.1g}"))


class Cancelled(BaseException):
    """The work is no longer wanted. This is not an Exception, so a plugin's own handlers let it pass."""
