"""Two values that a note lists together, such as a cell and its row."""

from dataclasses import dataclass

from ...api.phrases import quoted


@dataclass(frozen=True)
class Pair:
    """The note's template has the words between them: `{cells: in row }` gives `'1o' in row 7`."""

    first: str
    second: str | int

    def __format__(self, between: str) -> str:
        second = quoted([self.second]) if isinstance(self.second, str) else self.second
        return f"{quoted([self.first])}{between}{second}"
