"""Defines `FileFormat`, the base class of plugins that read or write a kind of file.

Such a plugin takes and returns a `LabelledTable`: the cells, and each column's `ColumnMetadata`.
Its declaration, and the tables that it reads, are checked here.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeAlias, cast

import pyarrow as pa

from ..batches.batch import Role
from .array_checks import MalformedResult
from .context import Context
from .declaration import checked_declaration
from .method import Method, Purpose

Code: TypeAlias = int | float | str
Measure: TypeAlias = Literal["nominal", "ordinal", "scale"]


class FileFormat(Method):
    """A format opens files of one kind, writes them, or both. Define `read`, `write`, or both."""

    purpose = Purpose.FORMAT

    extensions: ClassVar[tuple[str, ...]]
    """They are in lower case, with no dot. An export suggests the first."""
    signatures: ClassVar[tuple[bytes, ...]] = ()
    """A file that begins with one of these is opened in this format, whatever its name."""
    keeps_codes: ClassVar[bool] = False
    """Set this if `write` stores value labels and missing codes. Otherwise it gets labels and nulls."""

    def sheets(self, path: Path, context: Context) -> Sequence["SheetInfo"]:
        """Define this if a file can hold several tables. `read` then finds its one in `context.sheet`."""
        return ()

    def read(self, path: Path, context: Context) -> Any:
        """Return a dict of columns, a DataFrame, an Arrow table or a LabelledTable.

        Text is searched for numbers as that of a CSV file is, except in a LabelledTable.
        """
        raise NotImplementedError

    def write(self, data: "LabelledTable", path: Path, context: Context) -> None:
        """Write to `path`, which is a scratch file that Balancer then puts in place."""
        raise NotImplementedError

    @classmethod
    def reads(cls) -> bool:
        return cls.read is not FileFormat.read

    @classmethod
    def writes(cls) -> bool:
        return cls.write is not FileFormat.write


@dataclass(frozen=True)
class SheetInfo:
    """This is one of the tables in a file."""

    name: str
    cells: int | None = None
    """A rough count helps to choose the sheet to open first. It is 0 if empty, and None if not known."""
    secondary: bool = False
    """Like a view or a hidden sheet, it is opened only by choice, and is not stacked with all sheets."""


@dataclass(frozen=True)
class ColumnMetadata:
    """What a file says about a column. An export keeps what still holds and fits its format."""

    label: str = ""
    """This is the variable label: a description that is longer than the name."""
    value_labels: Mapping[Code, str] = field(default_factory=dict)
    """This gives the label that each code stands for."""
    missing_values: tuple[Code, ...] = ()
    """These codes mean missing."""
    missing_ranges: tuple[tuple[float, float], ...] = ()
    """The numbers from each low to each high, both included, mean missing."""
    categories: tuple[Code, ...] = ()
    """These are all the labels that the column may hold, in the file's order."""
    ordered: bool = False
    """The order of `categories` is a ranking."""
    role: Role | None = None
    """The file says that the column has this role."""
    number_format: str = ""
    """A spreadsheet shows its numbers or dates in this format, such as `#,##0.00`."""
    extra: Mapping[str, str] = field(default_factory=dict)
    """This is anything else about its values that a format wants back when it writes them."""
    hidden: bool = False
    """A spreadsheet does not show the column."""
    is_weight: bool = False
    """The column holds each row's weight, as SPSS's WEIGHT BY variable does."""
    measure: Measure | None = None
    """This is its level of measurement. An export derives it from the kind unless the file gave one."""


NO_METADATA = ColumnMetadata()


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """A file's cells, with codes in place of value labels, and what the file says about its columns."""

    table: pa.Table
    metadata: Mapping[str, ColumnMetadata] = field(default_factory=dict)
    """The keys are column names. Columns may be left out."""
    undecoded: bool = False
    """Set this if the text was read as Latin-1. Balancer then decodes it as it does a CSV file."""

    def about(self, column: str) -> ColumnMetadata:
        return self.metadata.get(column, NO_METADATA)


def checked_format(method: object) -> type[FileFormat]:
    """Return the class, or raise TypeError if it breaks the plugin contract."""
    declared = cast(type[FileFormat], checked_declaration(method, FileFormat))
    extensions = getattr(declared, "extensions", None)
    if not (isinstance(extensions, tuple | list) and extensions and all(map(_is_extension, extensions))):
        raise TypeError('its `extensions` must be a tuple such as ("abc",): in lower case, with no dot')
    magic = declared.signatures
    if not (isinstance(magic, tuple) and all(isinstance(item, bytes) and len(item) > 3 for item in magic)):
        raise TypeError("its `signatures` must be a tuple of bytes, each at least four long")
    if not (declared.reads() or declared.writes()):
        raise TypeError("it defines neither 'read' nor 'write'")
    if declared.model_fields:
        raise TypeError("a format has no options")
    return declared


def _is_extension(extension: object) -> bool:
    return isinstance(extension, str) and re.fullmatch("[a-z0-9_]+", extension) is not None


def checked_sheets(answer: object) -> list[SheetInfo]:
    """Return what `sheets` returned, or raise MalformedResult."""
    if isinstance(answer, list | tuple) and all(isinstance(sheet, SheetInfo) for sheet in answer):
        names = {sheet.name for sheet in answer if isinstance(sheet.name, str)}
        if len(names) == len(answer):
            return list(answer)
    raise MalformedResult("sheets must return a list of SheetInfo, each with a name of its own")


def checked_table(answer: object) -> LabelledTable:
    """Return what `read` returned as a LabelledTable, or raise MalformedResult."""
    given = answer if isinstance(answer, LabelledTable) else LabelledTable(answer)
    try:
        table = given.table if isinstance(given.table, pa.Table) else pa.table(given.table)
        table.validate(full=True)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as fault:
        why = str(fault).rstrip(".")
        raise MalformedResult(f"read must return columns of one length, each of one type ({why})") from fault
    for name, metadata in given.metadata.items():
        if name not in table.column_names or not isinstance(metadata, ColumnMetadata):
            raise MalformedResult(
                f"the metadata for {name!r} must be a ColumnMetadata, for one of its columns"
            )
        codes = [*metadata.value_labels, *metadata.missing_values, *metadata.categories]
        texts = [metadata.label, metadata.number_format, *metadata.value_labels.values()]
        are_codes = all(isinstance(code, Code) for code in codes)
        if not (are_codes and all(isinstance(text, str) for text in texts)):
            raise MalformedResult(f"the codes of {name!r} must be numbers or text, and its labels text")
    return LabelledTable(table, given.metadata, given.undecoded)
