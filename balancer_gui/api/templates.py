"""Filling a note's sentence with its values.

| In a template     | Gives                                                        |
|-------------------|--------------------------------------------------------------|
| `{mean:.3g}`      | What `format` gives. A whole number has thousands separators |
| `{label!q}`       | A name in quotes, shortened if it is long                    |
| `{rows}`          | A list as `4, 9 and 12`, or its first few and how many more  |
| `{n:# row|# rows}` | The singular or the plural, by a number or a list's length   |
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from string import Formatter
from typing import Any

from .phrases import in_quotes, listed, quoted, shortened

MOST_LISTED = 6


@dataclass(frozen=True)
class Examples:
    """The first few of a list that is too long to keep, such as the numbers of a million rows."""

    first: tuple[Any, ...]
    total: int

    @classmethod
    def of(cls, items: Sequence[Any] | Any) -> "Examples":
        first = items[:MOST_LISTED]
        return cls(tuple(first.tolist() if hasattr(first, "tolist") else first), len(items))

    def __add__(self, other: "Examples") -> "Examples":
        return Examples((self.first + other.first)[:MOST_LISTED], self.total + other.total)


def filled(template: str, values: Mapping[str, Any]) -> str:
    filler, pieces = _Filler(), []
    for literal, name, spec, conversion in filler.parse(template):
        pieces.append(literal)
        if name is None:
            continue
        value = filler.get_field(name, (), values)[0]
        if spec and "|" in spec:
            # The form is chosen before it is filled, since a name in it may hold '|' or '#'.
            pieces.append(filled(_singular_or_plural(spec, value), values))
        else:
            pieces.append(
                filler.format_field(filler.convert_field(value, conversion), filled(spec or "", values))
            )
    return "".join(pieces)


def _singular_or_plural(forms: str, value: Any) -> str:
    items = _as_examples(value)
    count = value if items is None else items.total
    singular, _, plural = forms.partition("|")
    return (singular if count == 1 else plural).replace("#", f"{count:,}")


class _Filler(Formatter):
    def convert_field(self, value: Any, conversion: str | None) -> Any:
        if conversion != "q":
            return super().convert_field(value, conversion)
        if (items := _as_examples(value)) is None:
            return f"{in_quotes(shortened(str(value)))}"
        return Examples(tuple(self.convert_field(item, "q") for item in items.first), items.total)

    def format_field(self, value: Any, format_spec: str) -> str:
        if (items := _as_examples(value)) is not None:
            return listed([format(item, format_spec) for item in items.first], MOST_LISTED, items.total)
        is_count = isinstance(value, Integral) and not isinstance(value, bool)
        return format(value, format_spec or ("," if is_count else ""))


def _as_examples(value: Any) -> Examples | None:
    if isinstance(value, list | tuple):
        return Examples.of(value)
    return value if isinstance(value, Examples) else None


@dataclass(frozen=True)
class Pair:
    """The note's template has the words between them: `{cells: in row }` gives `'1o' in row 7`."""

    first: str
    second: str | int

    def __format__(self, between: str) -> str:
        second = quoted([self.second]) if isinstance(self.second, str) else self.second
        return f"{quoted([self.first])}{between}{second}"
