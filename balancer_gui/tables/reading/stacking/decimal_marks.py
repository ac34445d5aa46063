"""Finds the numbers in each piece of a stack, by that piece's own decimal mark."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from ....messages import Message, Note, Refusal
from ....numerics import arrow
from ....numerics.parallel import in_parallel
from ....numerics.progress import Progress
from ...columns.numbers import Numbers, parse_numbers, worth_parsing
from ...settings import DecimalMark
from ...sheet import Cells
from .pieces import Piece


@dataclass(frozen=True, eq=False)
class Part:
    """This is one piece's share of a column."""

    piece: str
    cells: Cells
    numbers: Numbers | None = None
    """It is None unless most of the cells are numbers."""

    @property
    def is_empty(self) -> bool:
        return bool(self.cells.values.null_count == len(self.cells.values))


def with_decimal_marks(
    pieces: Sequence[Piece],
    names: list[str],
    chosen: DecimalMark | None,
    notes: list[Note],
    progress: Progress,
) -> tuple[dict[str, list[Part]], DecimalMark]:
    """Return each column's parts, and the mark that the stack is to be written with.

    A number such as 1.234 is settled here only if the pieces are written differently. Otherwise it is left
    to the ordinary reading, which the analyst can correct column by column.
    """
    found = in_parallel(lambda name: [_part_of(piece, name) for piece in pieces], names, progress)
    parts = dict(zip(names, found, strict=True))
    proven = [_proven_marks([column[at] for column in parts.values()]) for at in range(len(pieces))]
    marks = [mark for own in proven for mark in sorted(own)]
    separators = [piece.sheet.source.separator for piece in pieces]
    if len({*marks, chosen} - {None}) > 1 or len(set(separators)) > 1:
        for at, separator in enumerate(separators):
            alike = [own for own, other in zip(proven, separators, strict=True) if other == separator]
            evidence = proven[at] or set().union(*alike)
            for name, column in parts.items():
                numbers = column[at].numbers
                if example := numbers and numbers.ambiguous_cell:
                    mark = chosen or _likely_mark(evidence, separator, example)
                    column[at] = _settled(name, column[at], example, mark, notes)
                    marks += filter(None, [mark])
    return parts, chosen or next(iter(marks), ".")


def _part_of(piece: Piece, name: str) -> Part:
    if (cells := piece.sheet.columns.get(name)) is None:
        return Part(piece.name, Cells(pa.nulls(len(piece.sheet), arrow.TEXT)))
    if arrow.is_numeric(cells.values):
        return Part(piece.name, cells, Numbers(cells.values, cells.decimal))
    if cells.typed or not arrow.is_text(cells.values) or not worth_parsing(cells.values):
        return Part(piece.name, cells)
    numbers = parse_numbers(cells.values, None, cells.stored_numbers)
    return Part(piece.name, cells, numbers if numbers.count >= len(numbers.unparsed) else None)


def _proven_marks(parts: list[Part]) -> set[DecimalMark]:
    found = [part.numbers for part in parts if part.numbers]
    return {numbers.decimal for numbers in found if numbers.decimal and not len(numbers.unparsed)}


def _likely_mark(evidence: set[DecimalMark], separator: str | None, example: str) -> DecimalMark | None:
    """Go by the same signs as for a single file: the other columns, and then the separator."""
    if len(evidence) == 1:
        (mark,) = evidence
        return None if (mark, separator) in ((",", ","), (".", ";")) and mark not in example else mark
    return "." if not evidence and separator == "," and "." in example else None


def _settled(name: str, part: Part, example: str, mark: DecimalMark | None, notes: list[Note]) -> Part:
    if mark is None:
        raise Refusal.of(
            "decimal_mark_unsettled",
            "In column {name!q} of {piece!q}, {example} could have a decimal mark or a thousands separator. "
            "Choose the decimal mark in the import settings. Numbers that show their own mark keep it.",
            flag=Message("{first} or {second}", first="--decimal point", second="--decimal comma"),
            name=name,
            piece=part.piece,
            example=example,
        )
    template = Message(
        "In column {columns} of {piece!q}, numbers such as {example} are read with a decimal point."
        if mark == "."
        else "In column {columns} of {piece!q}, numbers such as {example} are read with a decimal comma."
    )
    notes.append(Note.of("decimal_mark_of_file", template, columns=[name], piece=part.piece, example=example))
    return replace(part, numbers=parse_numbers(part.cells.values, mark, part.cells.stored_numbers))
