"""What calamine does not tell about a sheet. Rows and columns count from 0."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from ....messages import Refusal, in_quotes
from ... import limits
from ...cell_places import place
from ...number_formats import placeholders


@dataclass
class SheetSurvey:
    filled: int = 0
    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    """Those that hold something."""
    texts: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """What error cells and dates before 1900 show, by column and then by row. Calamine loses both."""
    digits: dict[int, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    """How many digits a format such as 00000 shows."""
    formats: dict[int, str] = field(default_factory=dict)
    """The commonest number format of each column."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: list[str] = field(default_factory=list)
    """The places of formulas that have no stored result."""
    zero_formulas: int = 0
    """How many formulas there are, if all hold the 0 that a program puts in until they are worked out."""

    @property
    def size(self) -> float:
        """Roughly how many cells of data it has. A single column is seldom the table."""
        if not self.filled:
            return 0
        return self.filled * (1 - 1 / len(self.rows)) * (1 - 0.9 / len(self.columns))

    def check_spread(self, sheet: str) -> None:
        """Calamine asks for memory for every gap between the first cell and the last."""
        if not self.filled:
            return
        area, compact = _span(self.rows) * _span(self.columns), len(self.rows) * len(self.columns)
        has_strays = area - compact > max(limits.EMPTY_CELLS, 3 * compact)
        if has_strays or area - self.filled > 10 * max(limits.EMPTY_CELLS, self.filled):
            first, last = (place(end(self.rows), end(self.columns)) for end in (min, max))
            raise Refusal(
                f"Sheet {in_quotes(sheet)} reaches from {first} to {last}, but is nearly all empty. "
                "Delete the stray cells far from the table, or copy the table to a new workbook."
            )


def shows_a_day(number_format: str) -> bool:
    return re.search("[dy]", placeholders(number_format), re.IGNORECASE) is not None


def early_date(days: float, *, from_1904: bool) -> str:
    """Spell a negative count of days, which is how LibreOffice stores a date before 1900."""
    try:
        moment = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
        return str(moment + timedelta(seconds=round(days * 86_400))).removesuffix(" 00:00:00")
    except OverflowError:
        return "#NUM!"


def padded_digits(number_format: str) -> int:
    code = number_format.split(";")[0]
    return len(code) if len(code) > 1 and set(code) == {"0"} else 0


def _span(positions: Collection[int]) -> int:
    return max(positions) - min(positions) + 1
