"""Cutting text at line ends, into pieces that can be split side by side."""

import re
from collections.abc import Iterable, Iterator

from ....messages import Refusal
from .quoting import Quoting

PIECE_BYTES = 2**19
LONGEST_ROW = 2**24

_LINE_END = re.compile(rb"\n|\r(?=[^\n])")


def piece_bytes(width: int) -> int:
    """Each piece costs a call a column, so a wide table has larger ones."""
    return PIECE_BYTES * (14 if width > 1000 else min(max(2, width // 8), 7))


def line_pieces(blocks: Iterable[bytes], width: int) -> Iterator[bytes]:
    """Each piece ends with a line end, which may lie inside a quoted cell."""
    size, held = piece_bytes(width), bytearray()
    for block in blocks:
        held += block
        while line_end := _LINE_END.search(held, size):
            yield bytes(memoryview(held)[: line_end.end()])
            del held[: line_end.end()]
        if len(held) > size + LONGEST_ROW:
            raise Refusal("One of its lines is over 16 MB long. Check that the file holds a table.")
    if held:
        yield bytes(held if held.endswith((b"\n", b"\r")) else held + b"\n")


def with_paired_quotes(pieces: Iterable[bytes], quoting: Quoting) -> Iterator[bytes]:
    """Joins pieces until their quotation marks pair up, so that a pattern sees each quoted cell whole."""
    held, quote = b"", (quoting.quote or "").encode()
    for piece in pieces:
        held += piece
        escaped = held.count(quoting.escape.encode() + quote) if quoting.escape else 0
        if not quote or (held.count(quote) - escaped) % 2 == 0 or len(held) > LONGEST_ROW:
            yield held
            held = b""
    if held:
        yield held
