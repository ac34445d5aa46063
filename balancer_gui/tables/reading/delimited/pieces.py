"""Cuts a long text at line ends, into pieces that can be split into cells in parallel."""

import re
from collections.abc import Iterable, Iterator

from ....messages import Refusal
from .quoting import Quoting

PIECE_BYTES = 2**19
LONGEST_ROW = 2**24

_LINE_END = re.compile(rb"\n|\r(?=[^\n])")


def piece_bytes(width: int) -> int:
    """Return the size of a piece. Each piece costs one call per column, so a wide table has larger ones."""
    return PIECE_BYTES * (14 if width > 1000 else min(max(2, width // 8), 7))


def line_pieces(blocks: Iterable[bytes], width: int) -> Iterator[bytes]:
    """Yield pieces that end with a line end, which may lie inside a quoted cell."""
    size = piece_bytes(width)
    pending = bytearray()
    for block in blocks:
        pending += block
        while line_end := _LINE_END.search(pending, size):
            yield bytes(memoryview(pending)[: line_end.end()])
            del pending[: line_end.end()]
        if len(pending) > size + LONGEST_ROW:
            raise Refusal.of(
                "line_too_long", "One of its lines is over 16 MB long. Check that the file holds a table."
            )
    if pending:
        yield bytes(pending if pending.endswith((b"\n", b"\r")) else pending + b"\n")


def with_paired_quotes(pieces: Iterable[bytes], quoting: Quoting) -> Iterator[bytes]:
    """Join pieces until their quotation marks pair up, so that a pattern sees each quoted cell whole."""
    pending = b""
    quote = (quoting.quote or "").encode()
    for piece in pieces:
        pending += piece
        escaped = pending.count(quoting.escape.encode() + quote) if quoting.escape else 0
        if not quote or (pending.count(quote) - escaped) % 2 == 0 or len(pending) > LONGEST_ROW:
            yield pending
            pending = b""
    if pending:
        yield pending
