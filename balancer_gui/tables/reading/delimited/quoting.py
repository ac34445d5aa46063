"""How cells are quoted, and keeping as text the quotation marks that enclose nothing."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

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
    """Nobody chose the quote mark, so one that encloses no single cell is not believed."""

    @classmethod
    def of(cls, reading: Reading) -> "Quoting":
        quote = None if reading.quote == NO_MARK else reading.quote or '"'
        escape = None if reading.escape in (NO_MARK, quote) else reading.escape
        return cls(quote, escape, reading.quote is None)

    def cell(self, without: str = "") -> str:
        """The pattern of a quoted cell."""
        if self.quote is None:
            return "(?!)"
        quote, escape = re.escape(self.quote), re.escape(self.escape or "")
        escaped = f"|{escape}[^\\n]" if escape else ""
        return f"{quote}(?:[^{quote}{escape}{without}]|{quote}{quote}{escaped})*+{quote}"

    def sound_cells(self, separator: str, without: str = r"\r\n") -> str:
        """The pattern of a run of cells, each of which is quoted whole or not at all."""
        ends = rf"{re.escape(separator)}\r\n"
        return rf'(?:(?:{self.cell(without)} *|[^"{ends}][^{ends}]*|)[{ends}])*+'

    def is_sound(self, data: bytes, separator: str) -> bool:
        """Arrow's matcher is many times as fast as Python's, and frees the GIL."""
        if b'"' not in data:
            return True
        pattern = self.sound_cells(separator).replace("*+", "*")
        return bool(arrow.matches(pa.array([data], pa.large_binary()), f"^{pattern}$")[0])

    def with_lone_escapes_kept(self, data: bytes, separator: str) -> bytes:
        r"""Arrow would drop the mark wherever it stands, as in `C:\temp`."""
        if self.escape is None:
            return data
        mark, special = re.escape(self.escape), re.escape(self.escape + separator + (self.quote or ""))
        return re.sub(f"({mark}[{special}])|({mark})".encode(), rb"\1\2\2", data)


def escapes_with_backslashes(head: str, separator: str) -> bool:
    r"""As in `"a 5\" disk"`, where the cells make sense in no other way."""
    if '\\"' not in head:
        return False
    plain, escaped = (
        re.compile(Quoting(escape=escape).sound_cells(separator, "")).match(head + "\n")
        for escape in (None, "\\")
    )
    assert plain is not None
    assert escaped is not None
    if escaped.end() < min(len(head), 2**18):
        return False
    return plain.end() < escaped.end() or _uneven_rows(head, separator, "\\") < _uneven_rows(
        head, separator, None
    )


def _uneven_rows(head: str, separator: str, escape: str | None) -> int:
    """Count the rows that have another number of cells than most have."""
    start = rf"(?<![^{re.escape(separator)}\r\n])"
    lines = re.sub(start + Quoting(escape=escape).cell(), "", head[: 2**18]).splitlines()
    widths = Counter(line.count(separator) for line in lines if line)
    return widths.total() - max(widths.values(), default=0)


class StrayQuotes:
    """Finds cells such as `"Great" he said` and `"call back`, and quotes them as they should have been."""

    def __init__(self, quoting: Quoting, separator: str, width: int, ends_file: bool) -> None:
        self._ends_file = ends_file
        self._quoting, self._separator, self._width = quoting, separator, width
        self._ends = rf"{re.escape(separator)}\r\n"

    def mended(self, data: bytes) -> tuple[bytes, list[bytes]]:
        """`data` begins a row, and ends a line. Also gives the cells that were mended."""
        if not self._quoting.is_guessed or self._quoting.is_sound(data, self._separator):
            return data, []
        parts, strays, done = [], [], 0
        for start, end in self._spans(data):
            strays.append(data[start:end])
            parts += [data[done:start], b'"', strays[-1].replace(b'"', b'""'), b'"']
            done = end
        return b"".join([*parts, data[done:]]), strays

    def _spans(self, data: bytes) -> list[tuple[int, int]]:
        sound = re.compile(self._quoting.sound_cells(self._separator).encode())
        quoted = re.compile(f"({self._quoting.cell()})([^{self._ends}]*)".encode())
        plain = re.compile(f"[^{self._ends}]*".encode())
        spans, at, line_end, is_row = [], 0, 0, False
        while (at := _end(sound, data, at)) < len(data):
            if at >= line_end:
                start = max(data.rfind(b"\n", line_end, at), data.rfind(b"\r", line_end, at)) + 1
                line_end = _end(_REST_OF_LINE, data, at)
                cells = self._cells(data[start:line_end])
                is_row = len(cells) == self._width
                is_among_rows = is_row and self._is_like_those_below(cells, data, line_end)
            closed = quoted.match(data, at)
            runs_on = closed is not None and bool(closed[2].strip(b" "))
            is_short = closed is not None and len(closed[1].splitlines()) < 3  # As an address may well be.
            if is_row and (runs_on or (is_among_rows and not is_short)):
                spans.append((at, at := _end(plain, data, at)))
            elif closed is None:
                break
            else:
                if runs_on:
                    spans.append(closed.span())
                if (at := closed.end()) > line_end:  # What is left of that line is no row of its own.
                    line_end, is_row = _end(_REST_OF_LINE, data, at), False
        return spans

    @cached_property
    def _whole_cell(self) -> re.Pattern[bytes]:
        return re.compile(f"(?<![^{self._ends}]){self._quoting.cell()} *(?![^{self._ends}])".encode())

    def _cells(self, line: bytes) -> list[str]:
        """The line as a row, with stray marks as text."""
        separator = self._separator.encode()
        bare = self._whole_cell.sub(lambda cell: cell[0].replace(separator, b"").strip(b'" '), line)
        return [cell.strip() for cell in bare.decode(errors="replace").split(self._separator)]

    def _is_like_those_below(self, cells: list[str], data: bytes, line_end: int) -> bool:
        lines = [line[1] for line in islice(_NEXT_LINE.finditer(data, line_end), 2) if line[1]]
        # With too few in sight, the cell stays open, and is looked at again with the next piece.
        return len(lines) >= (1 if self._ends_file else 2) and all(
            self._is_like(cells, self._cells(line)) for line in lines
        )

    def _is_like(self, cells: list[str], below: list[str]) -> bool:
        """The lines inside a cell seldom hold tabs, or numbers in the same places as the row has them."""
        if len(below) != len(cells):
            return False
        pairs = [
            (looks_like_number(one), looks_like_number(other))
            for one, other in zip(cells, below, strict=True)
            if one and other and not is_missing_word(one) and not is_missing_word(other)
        ]
        are_alike = all(one == other for one, other in pairs) and (True, True) in pairs
        return are_alike or (self._separator == "\t" and self._width > 1 and bool(below[0]))


def _end(pattern: re.Pattern[bytes], data: bytes, start: int) -> int:
    """For a pattern that can match nothing."""
    match = pattern.match(data, start)
    return match.end() if match else start
