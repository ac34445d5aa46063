"""Bytes to text. Large files go a block at a time, since one long call would freeze the window."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, islice

import charset_normalizer

from ...api.errors import Refusal
from ...api.notes import Note
from ..settings import Reading

BLOCK_BYTES = 2**20

_FLAG = "--encoding"
_NOT_TEXT = (
    "It is not a table in a format that Balancer reads, or its text is in another encoding. "
    "Save it as CSV, xlsx or Parquet, or choose its encoding in the import settings."
)


@dataclass(frozen=True)
class Text:
    utf8: bytes
    encoding: str
    """What the file was in."""
    notes: tuple[Note, ...] = ()

    @cached_property
    def head(self) -> str:
        return self.utf8[:BLOCK_BYTES].decode("utf-8-sig", "ignore")


def decode(data: bytes, reading: Reading) -> Text:
    def blocks() -> Iterator[bytes]:
        return (data[start : start + BLOCK_BYTES] for start in range(0, len(data), BLOCK_BYTES))

    encoding = reading.encoding or encoding_of(blocks(), reading.code_page)
    if encoding != "utf-8":
        return checked_text(
            b"".join(piece.encode() for piece in decoded(blocks(), encoding)), encoding, reading
        )
    for _ in decoded(blocks(), encoding):  # Only to be sure of it. The bytes serve as they are.
        pass
    return checked_text(data, "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else encoding, reading)


def encoding_of(blocks: Iterable[bytes], code_page: str) -> str:
    """Plain ASCII says nothing about the encoding, so the library is shown the first blocks that hold
    more.
    """
    telling: Iterator[bytes] = dropwhile(bytes.isascii, blocks)
    sample = b"".join(islice(telling, 2)) or b"ascii"
    end = len(sample)
    while len(sample) >= 2 * BLOCK_BYTES and end > 2 and (end % 2 or sample[end - 1] > 127):
        end -= 1  # A block may end inside a letter.
    # Judging how natural each reading looks garbles short tables, so none is judged: the first
    # encoding in which the bytes are valid wins.
    match = charset_normalizer.from_bytes(
        sample[:end],
        steps=1,
        chunk_size=0,
        cp_isolation=["utf_8", "utf_16", code_page],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise Refusal(_NOT_TEXT, flag=_FLAG)
    return codecs.lookup(match.encoding).name


def decoded(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(blocks, encoding)
    except UnicodeError:
        raise Refusal(
            f"Not all of its text is in {encoding}. Choose another encoding in the import settings.",
            flag=_FLAG,
        ) from None


def checked_text(utf8: bytes, encoding: str, reading: Reading) -> Text:
    note = Note.of(
        "code_page",
        "The file is not Unicode, so it is read as {encoding}. "
        "If letters look wrong, choose another encoding in the import settings.",
        flag=_FLAG,
        encoding=encoding.replace("cp125", "Windows-125"),
    )
    text = Text(utf8, encoding, () if reading.encoding or encoding.startswith("utf") else (note,))
    start = text.head[:4096]
    if not text.head.strip():
        raise Refusal("It is empty. Export the table again from where it came from.")
    controls = re.findall(r"[\x00-\x08\x0e-\x19\x1c-\x1e]", start)
    if len(controls) > max(1, len(start) // 50) or start.startswith("%PDF"):
        raise Refusal(_NOT_TEXT, flag=_FLAG)
    if re.match(r'\s*(?:<(?:\?xml|!doctype|html|table)\b|(?:\[\s*)?\{\s*")', start, re.IGNORECASE):
        raise Refusal(
            "It holds a web page, XML or JSON. Open it in a spreadsheet, and save it as xlsx or CSV."
        )
    return text
