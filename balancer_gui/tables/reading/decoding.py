"""Bytes to text. A file is in the first of UTF-8, UTF-16 and the chosen code page that fits all its bytes."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import charset_normalizer

from ...api.errors import Refusal
from ...api.notes import Note
from ...numerics.progress import SILENT, Progress
from ..settings import Reading

BLOCK_BYTES = 2**20
AT_ONCE_BYTES = 2**23
"""The library keeps the GIL while it reads, so more than this would freeze the window."""

_FLAG = "--encoding"
_NOT_TEXT = (
    "It is not a table in a format that Balancer reads, or its text is in another encoding. "
    "Save it as CSV, xlsx or Parquet, or choose its encoding in the import settings."
)


@dataclass(frozen=True)
class Text:
    """Blocks of UTF-8, with no byte order mark. They can be gone through once."""

    first: bytes
    rest: Iterator[bytes]
    size: int
    """About how many bytes there are."""
    encoding: str
    """What the file was in."""
    notes: tuple[Note, ...] = ()
    in_memory: bytes = b""
    """All of it, unless it is streamed."""

    @classmethod
    def of(cls, blocks: Iterator[bytes], size: int, encoding: str) -> "Text":
        first = next(blocks, b"")
        if encoding == "utf-8" and first.startswith(codecs.BOM_UTF8):
            encoding = "utf-8-sig"
        return cls(first.removeprefix(codecs.BOM_UTF8), blocks, size, encoding)

    @classmethod
    def of_bytes(cls, utf8: bytes, encoding: str = "utf-8") -> "Text":
        return replace(cls.of(in_blocks(io.BytesIO(utf8)), len(utf8), encoding), in_memory=utf8)

    @cached_property
    def head(self) -> str:
        return self.first.decode(errors="ignore")

    def blocks(self) -> Iterator[bytes]:
        yield self.first
        yield from self.rest


def in_blocks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(partial(stream.read, BLOCK_BYTES), b"")


def decode(data: bytes, reading: Reading, progress: Progress = SILENT) -> Text:
    def blocks() -> Iterator[bytes]:
        stream = io.BytesIO(data)
        for block in in_blocks(stream):
            progress(stream.tell() / len(data))
            yield block

    if reading.encoding:
        encoding = reading.encoding
    elif len(data) <= AT_ONCE_BYTES:
        encoding = _encoding_of(data, reading.code_page)
    else:
        encoding = _encoding_of_stream(blocks, reading.code_page)
    if encoding != "utf-8" or reading.encoding:
        data = b"".join(_as_utf8(blocks(), encoding))
    return _checked(Text.of_bytes(data, encoding), reading)


def decode_stream(blocks: Callable[[], Iterator[bytes]], size: int, reading: Reading) -> Text:
    """For a file that is never in memory. Each call of `blocks` starts it again."""
    encoding = reading.encoding or _encoding_of_stream(blocks, reading.code_page)
    return _checked(Text.of(_as_utf8(blocks(), encoding), size, encoding), reading)


def _encoding_of(data: bytes, code_page: str) -> str:
    # Judging how natural each reading looks garbles short tables, so no chunk is judged.
    match = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=["utf_8", "utf_16", code_page], preemptive_behaviour=False
    ).best()
    if match is None:
        raise Refusal(_NOT_TEXT, flag=_FLAG)
    return codecs.lookup(match.encoding).name


def _encoding_of_stream(blocks: Callable[[], Iterator[bytes]], code_page: str) -> str:
    """The same rule, for which the library would need all the bytes at once."""
    for encoding in ("utf-8", "utf-16", code_page):
        try:
            for _ in codecs.iterdecode(blocks(), encoding):
                pass
        except UnicodeError:
            continue
        return encoding
    raise Refusal(_NOT_TEXT, flag=_FLAG)


def _checked(text: Text, reading: Reading) -> Text:
    _check_start(text.head)
    if reading.encoding or text.encoding.startswith("utf"):
        return text
    note = Note.of(
        "code_page",
        "The file is not Unicode, so it is read as {encoding}. "
        "If letters look wrong, choose another encoding in the import settings.",
        flag=_FLAG,
        encoding=text.encoding.replace("cp125", "Windows-125"),
    )
    return replace(text, notes=(note,))


def _as_utf8(blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        yield from map(str.encode, codecs.iterdecode(blocks, encoding))
    except UnicodeError:
        raise Refusal(
            f"Not all of its text is in {encoding}. Choose another encoding in the import settings.",
            flag=_FLAG,
        ) from None


def _check_start(head: str) -> None:
    if not head.strip():
        raise Refusal("It is empty. Export the table again from where it came from.")
    start = head[:4096]
    controls = re.findall(r"[\x00-\x08\x0e-\x19\x1c-\x1e]", start)
    if len(controls) > max(1, len(start) // 50) or start.startswith("%PDF"):
        raise Refusal(_NOT_TEXT, flag=_FLAG)
    if re.match(r'\s*(?:\[\s*)?\{\s*"', start):
        raise Refusal("It holds JSON. Open it in a spreadsheet, and save it as xlsx or CSV.")
