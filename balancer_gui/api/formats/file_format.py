"""The base class of a file format."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, cast

import pyarrow as pa

from ..array_checks import MalformedResult
from ..context import Context
from ..declaration import checked_declaration
from ..method import Method, Purpose
from .metadata import NO_METADATA, ColumnMetadata


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """Cells as the file holds them, with codes and not their labels, and what it says about its columns."""

    table: pa.Table
    metadata: Mapping[str, ColumnMetadata] = field(default_factory=dict)
    """By column. It need not have them all."""
    undecoded: bool = False
    """All its text was read as Latin-1, a letter for each byte. The host decodes it as it does a CSV file."""

    def about(self, column: str) -> ColumnMetadata:
        return self.metadata.get(column, NO_METADATA)


class FileFormat(Method):
    """Opens files of one kind, writes them, or both. Define `read`, `write`, or both."""

    purpose = Purpose.FORMAT

    extensions: ClassVar[tuple[str, ...]]
    """In lower case, with no dot. An export suggests the first."""
    signatures: ClassVar[tuple[bytes, ...]] = ()
    """A file that begins with one of these is opened so whatever its name."""
    keeps_codes: ClassVar[bool] = False
    """Set it if `write` stores value labels and declared missing values. Unset, it gets labels and gaps."""

    def read(self, path: Path, context: Context) -> Any:
        """A dict of columns, a DataFrame or an Arrow table, whose text is searched for numbers as a CSV's is.

        In a LabelledTable, text stays text.
        """
        raise NotImplementedError

    def write(self, data: LabelledTable, path: Path, context: Context) -> None:
        """`path` is a scratch file, which the host then puts in place."""
        raise NotImplementedError

    @classmethod
    def reads(cls) -> bool:
        return cls.read is not FileFormat.read

    @classmethod
    def writes(cls) -> bool:
        return cls.write is not FileFormat.write


def checked_format(method: object) -> type[FileFormat]:
    """Raises TypeError for a class that breaks the contract."""
    declared = cast(type[FileFormat], checked_declaration(method, FileFormat))
    endings, signatures = getattr(declared, "extensions", None), declared.signatures
    if not (isinstance(endings, tuple | list) and endings and all(map(_is_ending, endings))):
        raise TypeError('its `extensions` must be a tuple such as ("abc",): in lower case, with no dot')
    if not (
        isinstance(signatures, tuple) and all(isinstance(one, bytes) and len(one) > 3 for one in signatures)
    ):
        raise TypeError("its `signatures` must be a tuple of bytes, each at least four long")
    if not (declared.reads() or declared.writes()):
        raise TypeError("it defines neither 'read' nor 'write'")
    if declared.model_fields:
        raise TypeError("a format has no options")
    return declared


def checked_table(answer: object) -> LabelledTable:
    """What `read` returned."""
    given = answer if isinstance(answer, LabelledTable) else LabelledTable(answer)
    try:
        table = given.table if isinstance(given.table, pa.Table) else pa.table(given.table)
        table.validate(full=True)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as fault:
        raise MalformedResult(
            f"read must return columns of one length, each of one type ({str(fault).rstrip('.')})"
        ) from fault
    for name, about in given.metadata.items():
        if name not in table.column_names or not isinstance(about, ColumnMetadata):
            raise MalformedResult(
                f"the metadata for {name!r} must be a ColumnMetadata, for one of its columns"
            )
        codes = [*about.value_labels, *about.missing_values, *about.categories]
        texts = [about.label, about.number_format, *about.value_labels.values()]
        if not all(isinstance(code, int | float | str) for code in codes) or not all(
            isinstance(one, str) for one in texts
        ):
            raise MalformedResult(f"the codes of {name!r} must be numbers or text, and its labels text")
    return LabelledTable(table, given.metadata, given.undecoded)


def _is_ending(ending: object) -> bool:
    return isinstance(ending, str) and re.fullmatch("[a-z0-9_]+", ending) is not None
