"""Defines `Message`, a translatable template with named values, and formats its numbers, lists and plurals.

| In a template      | Gives                                                                    |
|--------------------|--------------------------------------------------------------------------|
| `{mean:.3g}`       | What `format` gives. With no format, a whole number has separators       |
| `{mean:.3r}`       | As `.3g`, but a large number is written out                              |
| `{name:.30t}`      | Text cut to 30 characters, with an ellipsis                              |
| `{label!q}`        | A name in quotes, shortened if it is long                                |
| `{title!l}`        | A title as it reads inside a sentence: "random forest", but "SMOTE"      |
| `{kind!u}`         | The text with a capital first letter                                     |
| `{reason!c}`       | A sentence as a clause, without its full stop                            |
| `{rows}`           | A list as "4, 9 and 12", or its first few and how many more there are    |
| `{n:# row|# rows}` | The singular or the plural, by a number or by the length of a list       |

A value may itself be a message. A format or a conversion applies to each item of a list.
In the window, numbers have the locale's decimal mark and thousands separator. `{seed:d}` has no separator.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from numbers import Integral, Real
from string import Formatter
from typing import Any, Literal, TypeAlias

from ..languages import ENGLISH, current_language, plural_form, translate
from .date_format import IsoDate, localised_date
from .names import in_quotes, shortened
from .number_format import NumberFormat, current_number_format, with_percent_sign_placed

MOST_LISTED = 6
_AS_DIGITS = ("d", "x", "X")
_HAVE_DOTLESS_I = ("az", "tr")
_SMALL_I = str.maketrans("Iİ", "ıi")
_CAPITAL_I = str.maketrans("i", "İ")


class Message:
    """A template of whole sentences, or a label, with the values of its placeholders.

    `str` gives it in the current language and number format. A message without values is taken literally,
    braces and all. Such a message can serve as the template of another: `Message(template, name="age")`.
    """

    __slots__ = ("english", "template", "values")

    def __init__(self, template: "Text", /, **values: Any) -> None:
        if isinstance(template, Message):
            values = template.values | values
            template = template.template
        self.template: str = template
        self.values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in values.items()
        }
        # Filling it now reports a wrong placeholder where the message is made, and not where it is shown.
        self.english: str = _Filler(ENGLISH).fill(template, self.values) if values else template

    @staticmethod
    def join(parts: Iterable["Text | None"], separator: str = " ") -> "Message":
        """Put whole sentences, or separate labels, one after another. Empty parts are left out."""
        return Message("{parts}", parts=_Joined(tuple(part for part in parts if part), separator))

    def in_language(self, language: str, numbers: NumberFormat | None = None) -> str:
        if language != ENGLISH or numbers:
            template = translate(self.template, language)
            # A translation with a wrong placeholder must not hide the message.
            with suppress(LookupError, ValueError, TypeError, AttributeError):
                return _Filler(language, numbers).fill(template, self.values) if self.values else template
        return self.english

    def __str__(self) -> str:
        return self.in_language(current_language(), current_number_format())

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"Message({self.english!r})"

    def __bool__(self) -> bool:
        return bool(self.english)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self.english == other.english

    def __hash__(self) -> int:
        return hash(self.english)


Text: TypeAlias = Message | str
"""A message, or text that is the same in every language, such as a column's name."""


def tr(template: Text, /, **values: Any) -> str:
    """Make a message and translate it at once. Only code that shows the text calls this."""
    return str(Message(template, **values))


def number_text(value: float, spec: str = "") -> Message:
    """Return a bare number as a message, with a format such as ".2f" or ".1%"."""
    template = f"{{value:{spec}}}"
    return Message(template, value=value)


def english(text: Text) -> str:
    """Return the text for a file or for JSON, which do not depend on the language."""
    return text.english if isinstance(text, Message) else text


@dataclass(frozen=True)
class ShortList:
    """The first few items of a list that may be too long to keep or show, and how long the list is."""

    first: tuple[Any, ...]
    total: int
    conjunction: Literal["and", "or"] = "and"

    @classmethod
    def of(
        cls, items: Sequence[Any] | Any, most: int = MOST_LISTED, conjunction: Literal["and", "or"] = "and"
    ) -> "ShortList":
        first = items[:most]
        return cls(tuple(first.tolist() if hasattr(first, "tolist") else first), len(items), conjunction)

    def __add__(self, other: "ShortList") -> "ShortList":
        return replace(self, first=(self.first + other.first)[:MOST_LISTED], total=self.total + other.total)


class QuotedList(ShortList):
    """A list of names that are in quotes whether or not the template asks for that."""


@dataclass(frozen=True)
class _Joined:
    parts: tuple[Text, ...]
    separator: str


class _Filler(Formatter):
    """Fills templates in one language. All numbers, lists, quotes and plurals in messages are made here."""

    def __init__(self, language: str, numbers: NumberFormat | None = None) -> None:
        self.language = language
        self.numbers = numbers

    def fill(self, template: str, values: Mapping[str, Any]) -> str:
        pieces = []
        for literal, name, spec, conversion in self.parse(template):
            pieces.append(literal)
            if name is None:
                continue
            value = self.get_field(name, (), values)[0]
            if isinstance(value, list | tuple):
                value = ShortList.of(value)
            if spec and "|" in spec:
                # The form is chosen before it is filled, since a name in it may hold '|' or '#'.
                pieces.append(self.fill(self._plural(spec.split("|"), value), values))
            else:
                pieces.append(self._value(value, conversion, self.fill(spec, values) if spec else ""))
        return "".join(pieces)

    def _plural(self, forms: Sequence[str], value: Any) -> str:
        count = value.total if isinstance(value, ShortList) else value
        form = forms[min(plural_form(count, self.language), len(forms) - 1)]
        return form.replace("#", self.format_field(count, ","))

    def _value(self, value: Any, conversion: str | None, spec: str) -> str:
        if isinstance(value, ShortList):
            conversion = "q" if isinstance(value, QuotedList) else conversion
            # Separators inside the numbers of a list would be taken for those between them.
            items = [str(item) if isinstance(item, Integral) and not spec else item for item in value.first]
            return self._list([self._value(item, conversion, spec) for item in items], value)
        if isinstance(value, _Joined):
            value = value.separator.join(self._value(part, None, "") for part in value.parts)
        elif isinstance(value, Message):
            value = value.in_language(self.language, self.numbers)
        return self.format_field(self.convert_field(value, conversion), spec)

    def _list(self, items: list[str], whole: ShortList) -> str:
        if whole.total > len(items):
            rest = Message("{count} more", count=whole.total - len(items))
            items.append(rest.in_language(self.language, self.numbers))
        if len(items) < 2:
            return "".join(items)
        template = Message("{first} or {last}" if whole.conjunction == "or" else "{first} and {last}")
        # A list of numbers with decimal commas needs another mark between them.
        has_commas = any(
            _is_number(value) and "," in text for value, text in zip(whole.first, items, strict=False)
        )
        separator = "; " if has_commas and self.numbers and self.numbers.decimal == "," else ", "
        return Message(template, first=separator.join(items[:-1]), last=items[-1]).in_language(self.language)

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        match conversion:
            case "q":
                return in_quotes(shortened(str(value)))
            case "l":
                return self._small(value[0]) + value[1:] if value.partition(" ")[0].istitle() else value
            case "u":
                return self._capital(value[:1]) + value[1:]
            case "c":
                return value.removesuffix(".")
        return super().convert_field(value, conversion)

    def _small(self, letter: str) -> str:
        return letter.translate(_SMALL_I if self.language in _HAVE_DOTLESS_I else {}).lower()

    def _capital(self, letter: str) -> str:
        return letter.translate(_CAPITAL_I if self.language in _HAVE_DOTLESS_I else {}).upper()

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec[:1] == "." and format_spec[-1] in "rt":
            size = int(format_spec[1:-1])
            if format_spec[-1] == "t":
                return shortened(str(value), size)
            format_spec = ",.0f" if 10**size - 0.5 <= abs(value) < 1e15 else f".{size}g"
        if isinstance(value, date | IsoDate) and self.numbers and not format_spec:
            return localised_date(value)
        if not _is_number(value):
            return format(value, format_spec)
        text = format(value, format_spec or ("," if isinstance(value, Integral) else ""))
        if format_spec.endswith("%"):
            text = with_percent_sign_placed(text, self.language)
        return (
            self.numbers.rewrite(text)
            if self.numbers and format_spec.lstrip("+0123456789") not in _AS_DIGITS
            else text
        )


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
