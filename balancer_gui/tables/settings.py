"""Defines the analyst's choices for reading a table (unset ones are guessed), and what a recipe recorded."""

import codecs
import string
from collections.abc import Collection, Mapping
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ..batches.batch import Kind, Role
from ..messages import Message, Remedy, Text

DecimalMark: TypeAlias = Literal[".", ","]
DateOrder: TypeAlias = Literal["day-first", "month-first"]

ShownKind: TypeAlias = Literal["number", "integer", "category", "ordinal", "text", "date"]
"""These are the kinds that the analyst sees and chooses from."""
KIND_NAMES: dict[str, Message] = {
    "number": Message("number"),
    "integer": Message("integer"),
    "category": Message("category"),
    "ordinal": Message("ordinal"),
    "text": Message("text"),
    "date": Message("date"),
}
ROLE_NAMES: dict[str, Message] = {
    "feature": Message("feature"),
    "target": Message("target"),
    "carried": Message("not used"),
}
Spellings: TypeAlias = Literal["merged", "apart"]
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
ALL_SHEETS = "*"
"""As the sheet to read, this stacks them all. No worksheet may have it in its name."""
NO_MARK = "none"
MARKS = {"double": '"', "single": "'", "backslash": "\\", "none": NO_MARK}
_NOT_ONE_CHARACTER = Message("use one punctuation character, or one of these names: {names}")


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """Return a validated copy with these fields changed."""
        return type(self)(**(dict(self) | changes))


def allow_remedy(kind: str, label: Text) -> Remedy:
    """Return the remedy that overrules a safeguard."""
    return Remedy(label, lambda settings: settings.allowing(kind), f"--allow {kind}")


class Reading(FrozenModel):
    """These settings say how to get the cells out of a file."""

    sheet: str | None = None
    header_row: int | None = Field(default=None, ge=0)
    """It counts from 1, as a spreadsheet does. 0 means that there is no header."""
    separator: str | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    code_page: str | None = None
    """Text that is not Unicode is read in this encoding. The default depends on the system's language."""
    keep_all_rows: bool = False
    """Keep rows below the header that look like units, totals, footnotes or a repeated header."""
    quote: str | None = None
    """This character surrounds a cell that holds the separator. `NO_MARK` makes quote marks plain text."""
    escape: str | None = None
    """This character makes the next quote mark or separator text. With `NO_MARK`, quote marks are doubled."""
    skip_hidden: bool = False

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        return None if separator is None else separator_character(separator)

    @field_validator("quote", "escape")
    @classmethod
    def _one_mark(cls, given: str | None) -> str | None:
        mark = MARKS.get(given or "", given)
        if mark not in (None, NO_MARK, *string.punctuation):
            raise ValueError(Message(_NOT_ONE_CHARACTER, names=", ".join(MARKS)))
        return mark

    @field_validator("encoding", "code_page")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            "a".encode(name)
        except LookupError:
            problem = Message("'{name}' is not a known encoding. Try utf-8, utf-16 or cp1252", name=name)
            raise ValueError(problem) from None
        return codecs.lookup(name).name


def separator_character(given: str) -> str:
    separator = SEPARATORS.get(given, "\t" if given == r"\t" else given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0' or separator.isalnum():
        raise ValueError(Message(_NOT_ONE_CHARACTER, names=", ".join(SEPARATORS)))
    return separator


class ColumnChoice(FrozenModel):
    kind: ShownKind | None = None
    role: Literal["feature", "carried"] | None = None
    decimal: DecimalMark | None = None
    merges: Mapping[str, str] = {}
    """Each key is a label that is replaced by its value."""
    missing: tuple[str, ...] = ()
    """These values mean missing. They are spelled as in the file, or as the window shows them."""
    dates: DateOrder | None = None
    """This says how to read a date such as 01/02/2020."""
    percent: bool | None = None
    """If true, 5 and 5% both mean 0.05. If false, both mean 5. By default the sign decides."""
    spellings: Spellings | None = None
    """This says what to do with labels that differ only in letter case, spacing or a final full stop."""
    order: tuple[str, ...] = ()
    """Labels from lowest to highest make the column ordinal. Any other labels follow them."""

    @property
    def read_as(self) -> Kind | None:
        """Return the kind to parse as. An ordinal column is read as a category, and is then put in order."""
        return "category" if self.kind == "ordinal" or (self.order and not self.kind) else self.kind


class SavedCodes(FrozenModel):
    """These are a column's value labels and missing-value codes, as a recipe stores them."""

    labels: tuple[tuple[int | float | str, str], ...] = ()
    missing: tuple[int | float | str, ...] = ()
    missing_ranges: tuple[tuple[float, float], ...] = ()
    are_numbers: bool = False
    """It is true if some values had labels, but the column was read as numbers."""
    non_answers: tuple[int | float, ...] = ()
    """These codes, such as that of "Don't know", counted as missing without being declared so."""


class SavedColumn(FrozenModel):
    """This records how a column was read when its recipe was saved. It overrules a later guess."""

    kind: Kind | None = None
    role: Role | None = None
    decimal: DecimalMark | None = None
    """It is stored only if the column's own cells do not settle it."""
    dates: DateOrder | None = None
    """It is stored only if a step reads the column."""
    number_labels: bool = False
    """It is a category whose labels are numbers, once the values that mean missing are gone."""
    text_labels: bool = False
    """A step reads its labels, and two of them, such as 1.1 and 1.10, would be one as numbers."""
    codes: SavedCodes | None = None
    """Its file declared these codes. They also apply to a later file that declares none."""
    position: int = 0
    """The position is stored because other programs may reorder a JSON file's keys."""
    labels: tuple[str, ...] = ()
    """These are a category's text labels. Another file's spellings of them are read as these."""
    order: tuple[str, ...] = ()
    """These are an ordinal column's labels, from lowest to highest."""
    missing: tuple[str, ...] = ()
    """These labels, such as '?', counted as missing because the column was the target."""
    span: tuple[float, float] | None = None
    """The minimum and the maximum show whether another file is on the same scale."""
    percent: bool | None = None
    """It is true if the numbers had percent signs, and None if that is not known."""

    def without_values(self) -> Self:
        """Return only what says how to read the column, and nothing that its cells held."""
        return self.but(codes=None, labels=(), order=(), missing=(), span=None)


_NO_CHOICE = ColumnChoice()
_NOT_SAVED = SavedColumn()


class TableSettings(FrozenModel):
    reading: Reading = Reading()
    target: str | None = None
    guess_target: bool = True
    """If no target is named, this says whether to guess one."""
    columns: Mapping[str, ColumnChoice] = {}
    found: Mapping[str, SavedColumn] = {}
    """This says how each column was read when the recipe was saved."""
    merge_spellings: bool = True
    """If true, 'Yes' and 'yes' are one label in the columns for which the analyst has not chosen."""
    allow: tuple[str, ...] = ()
    """These are the note kinds of the safeguards that the analyst has overruled."""

    def choice(self, column: str) -> ColumnChoice:
        return self.columns.get(column, _NO_CHOICE)

    def saved_for(self, column: str) -> SavedColumn:
        return self.found.get(column, _NOT_SAVED)

    def date_order(self, column: str) -> DateOrder | None:
        return self.choice(column).dates or self.saved_for(column).dates

    def with_column(self, column: str, **changes: Any) -> Self:
        return self.but(columns={**self.columns, column: self.choice(column).but(**changes)})

    def with_checked_scale(self, column: str, **changes: Any) -> Self:
        """Record the analyst's answer about a column's numbers, so that the question is not asked again."""
        found = {name: old.but(span=None) if name == column else old for name, old in self.found.items()}
        return self.with_column(column, **changes).but(found=found)

    def allowing(self, kind: str) -> Self:
        return self.but(allow=sorted({*self.allow, kind}))

    def with_missing(self, column: str, value: str) -> Self:
        return self.with_column(column, missing=tuple(dict.fromkeys([*self.choice(column).missing, value])))

    def with_whole_names(self, names: Collection[str]) -> Self:
        """Split `--missing a=b=c` anew, since only the table's names show where the column's name ends."""
        settings = self
        for column, choice in self.columns.items():
            for value in choice.missing:
                pair = f"{column}={value}"
                fitting = [name for name in names if pair.startswith(f"{name}=")] if "=" in value else []
                if len(name := max(fitting, key=len, default="")) > len(column):
                    settings = settings._without_missing(column, value)
                    settings = settings.with_missing(name, pair.removeprefix(f"{name}="))
        return settings

    def _without_missing(self, column: str, value: str) -> Self:
        choice = self.choice(column)
        choice = choice.but(missing=tuple(other for other in choice.missing if other != value))
        others = {name: other for name, other in self.columns.items() if name != column}
        return self.but(columns=others if choice == ColumnChoice() else {**self.columns, column: choice})

    def with_reading(self, **changes: Any) -> Self:
        return self.but(reading=self.reading.but(**changes))

    def reread(self, **changes: Any) -> Self:
        """Change the reading in a way that gives other columns, and drop the choices about the old ones."""
        return self.with_reading(**changes).but(columns={}, found={}, target=None, guess_target=True)

    def for_columns(self, names: Collection[str]) -> Self:
        """Drop the choices about all other columns."""
        choices = self.with_whole_names(names).columns
        kept = self.but(
            columns={name: choice for name, choice in choices.items() if name in names},
            found={name: found for name, found in self.found.items() if name in names},
        )
        return kept if self.target in (None, *names) else kept.but(target=None, guess_target=True)

    def with_role(self, column: str, role: Role) -> Self:
        if role == "target":
            return self.but(target=column)
        settings = self.but(target=None, guess_target=False) if column == self.target else self
        return settings.with_column(column, role=role)
