"""Describes how delimited text is quoted, detects backslash escapes, and repairs stray quotation marks."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import AnyStr

import pyarrow as pa

from ....numerics import arrow
from ...columns.numbers import is_missing_word, looks_like_number
from ...settings import NO_MARK, Reading

_REST_OF_LINE = re.compile(rb"[^\r\n]*")
_NEXT_LINE = re.compile(rb"[\r\n]+([^\r\n]*)")


@dataclass(frozen=True)
class Quoting:
    quote: str | None = '"'
    escape: str | None = None
    is_guessed: bool = True
    """The analyst did not choose the quote mark, so one that encloses no single cell is taken as text."""

    @classmethod
    def of(cls, reading: Reading) -> "Quoting":
        quote = None if reading.quote == NO_MARK else reading.quote or '"'
        escape = None if reading.escape in (NO_MARK, quote) else reading.escape
        return cls(quote, escape, reading.quote is None)

    def cell_pattern(self, without: str = "") -> str:
        """Return the pattern of a quoted cell that has none of the characters in `without`."""
        if self.quote is None:
            return "(?!)"
        quote = re.escape(self.quote)
        escape = re.escape(self.escape or "")
        escaped = f"|{escape}[^\\n]" if escape else ""
        return f"{quote}(?:[^{quote}{escape}{without}]|{quote}{quote}{escaped})*+{quote}"

    def well_formed_pattern(self, separator: str, without: str = r"\r\n") -> str:
        """Return the pattern of a run of cells, each of which is quoted whole or not at all."""
        ends = rf"{re.escape(separator)}\r\n"
        return rf'(?:(?:{self.cell_pattern(without)} *|[^"{ends}][^{ends}]*|)[{ends}])*+'

    def is_well_formed(self, data: bytes, separator: str) -> bool:
        if b'"' not in data:
            return True
        # Arrow's matcher is many times as fast as Python's, and releases the GIL.
        pattern = self.well_formed_pattern(separator).replace("*+", "*")
        return bool(arrow.matches(pa.array([data], pa.large_binary()), f"^{pattern}$")[0])

    def protect_lone_escapes(self, data: bytes, separator: str) -> bytes:
        r"""Double each escape mark that escapes nothing, as in `C:\temp`, since Arrow would drop it."""
        if self.escape is None:
            return data
        mark = re.escape(self.escape)
        special = re.escape(self.escape + separator + (self.quote or ""))
        return re.sub(f"({mark}[{special}])|({mark})".encode(), rb"\1\2\2", data)


def escapes_with_backslashes(head: str, separator: str) -> bool:
    r"""Return whether the cells make sense only if a backslash is an escape, as in `"a 5\" disk"`."""
    if '\\"' not in head:
        return False
    plain, escaped = (
        _match_end(re.compile(Quoting(escape=escape).well_formed_pattern(separator, "")), head + "\n", 0)
        for escape in (None, "\\")
    )
    if escaped < min(len(head), 2**18):
        return False
    return plain < escaped or _count_uneven(head, separator, "\\") < _count_uneven(head, separator, None)


def _count_uneven(head: str, separator: str, escape: str | None) -> int:
    """Count the rows that have another number of cells than most have."""
    start = rf"(?<![^{re.escape(separator)}\r\n])"
    lines = re.sub(start + Quoting(escape=escape).cell_pattern(), "", head[: 2**18]).splitlines()
    widths = Counter(line.count(separator) for line in lines if line)
    return widths.total() - max(widths.values(), default=0)


class StrayQuotes:
    """Finds cells such as `"Great" he said` and `"call back`, and quotes them as they should have been."""

    def __init__(self, quoting: Quoting, separator: str, width: int, ends_file: bool) -> None:
        self._ends_file = ends_file
        self._quoting = quoting
        self._separator = separator
        self._width = width
        self._ends = rf"{re.escape(separator)}\r\n"

    def repair(self, data: bytes) -> tuple[bytes, list[bytes]]:
        """Return the repaired text and the cells that needed it. `data` begins a row and ends a line."""
        if not self._quoting.is_guessed or self._quoting.is_well_formed(data, self._separator):
            return data, []
        parts = []
        strays = []
        done = 0
        for start, end in self._stray_spans(data):
            strays.append(data[start:end])
            parts += [data[done:start], b'"', strays[-1].replace(b'"', b'""'), b'"']
            done = end
        return b"".join([*parts, data[done:]]), strays

    def _stray_spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        well_formed = re.compile(self._quoting.well_formed_pattern(self._separator).encode())
        quoted = re.compile(f"({self._quoting.cell_pattern()})([^{self._ends}]*)".encode())
        unquoted = re.compile(f"[^{self._ends}]*".encode())
        offset = line_end = 0
        is_row = False
        while (offset := _match_end(well_formed, data, offset)) < len(data):
            if offset >= line_end:
                start = max(data.rfind(b"\n", line_end, offset), data.rfind(b"\r", line_end, offset)) + 1
                line_end = _match_end(_REST_OF_LINE, data, offset)
                cells = self._split_line(data[start:line_end])
                is_row = len(cells) == self._width
                is_among_rows = is_row and self._is_like_next_lines(cells, data, line_end)
            closed = quoted.match(data, offset)
            has_text_after = closed is not None and bool(closed[2].strip(b" "))
            is_short = closed is not None and len(closed[1].splitlines()) < 3  # It may well be an address.
            if is_row and (has_text_after or (is_among_rows and not is_short)):
                yield offset, (offset := _match_end(unquoted, data, offset))
            elif closed is None:
                break
            else:
                if has_text_after:
                    yield closed.span()
                if (offset := closed.end()) > line_end:  # The rest of that line is not a row of its own.
                    line_end = _match_end(_REST_OF_LINE, data, offset)
                    is_row = False

    @cached_property
    def _whole_cell(self) -> re.Pattern[bytes]:
        return re.compile(f"(?<![^{self._ends}]){self._quoting.cell_pattern()} *(?![^{self._ends}])".encode())

    def _split_line(self, line: bytes) -> list[str]:
        """Split the line as one row, with stray marks taken as text."""
        separator = self._separator.encode()
        bare = self._whole_cell.sub(lambda cell: cell[0].replace(separator, b"").strip(b'" '), line)
        return [cell.strip() for cell in bare.decode(errors="replace").split(self._separator)]

    def _is_like_next_lines(self, cells: list[str], data: bytes, line_end: int) -> bool:
        lines = [line[1] for line in islice(_NEXT_LINE.finditer(data, line_end), 2) if line[1]]
        # With too few lines in sight, the cell stays open, and is looked at again with the next piece.
        are_enough = len(lines) >= (1 if self._ends_file else 2)
        return are_enough and all(self._are_alike(cells, self._split_line(line)) for line in lines)

    def _are_alike(self, cells: list[str], below: list[str]) -> bool:
        """Return whether `below` is a row too. Lines inside a cell seldom have tabs or aligned numbers."""
        if len(below) != len(cells):
            return False
        are_numbers = [
            (looks_like_number(upper), looks_like_number(lower))
            for upper, lower in zip(cells, below, strict=True)
            if upper and lower and not is_missing_word(upper) and not is_missing_word(lower)
        ]
        numbers_align = all(upper == lower for upper, lower in are_numbers) and (True, True) in are_numbers
        return numbers_align or (self._separator == "\t" and self._width > 1 and bool(below[0]))


def _match_end(pattern: re.Pattern[AnyStr], data: AnyStr, start: int) -> int:
    match = pattern.match(data, start)
    return match.end() if match else start
