"""Bytes to text. The first line with letters beyond ASCII gives the encoding, and the rest must fit it."""

import codecs
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import charset_normalizer

from ...messages import Note, Refusal, in_quotes
from ...numerics.progress import SILENT, Progress
from ..code_pages import system_code_page
from ..settings import Reading

BLOCK_BYTES = 2**20
_FLAG = "--encoding"
_FOREIGN_LINE = re.compile(rb"[\x80-\xff][^\r\n]{0,999}?(?=[\r\n]|\Z)|[\x80-\xff]+")
_FOREIGN_WORD = re.compile(rb"[A-Za-z]{0,15}(?:[\x80-\xff][@-~]*){1,16}")
_ASCII = bytes(range(128))


class WrongEncoding(Refusal):
    """The text does not fit the encoding that it is read in."""

    word = b""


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
    word: bytes = b""
    """A word with letters beyond ASCII, as the file stores it."""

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

    text = decode_stream(blocks, len(data), reading)
    if text.encoding.startswith("utf-8"):
        deque(text.rest, maxlen=0)  # The bytes need only be checked.
    else:
        data = b"".join(text.blocks())
    return replace(Text.of_bytes(data), encoding=text.encoding, notes=text.notes, word=text.word)


def decode_stream(blocks: Callable[[], Iterator[bytes]], size: int, reading: Reading) -> Text:
    """Decode a file that need not be in memory. Each call of `blocks` starts it again."""
    rest = blocks()
    sample = next((block + next(rest, b"") for block in rest if not block.isascii()), b"")
    encoding = reading.encoding or _encoding_of(sample, reading.code_page)
    _check_start(next(blocks(), b"").decode(encoding, "replace").removeprefix("\ufeff"))
    word = _telling_word(sample)
    text = Text.of(_as_utf8(blocks(), encoding), size, encoding)
    return replace(text, notes=_on_encoding(encoding, word, reading), word=word)


class DecodedTexts(NamedTuple):
    texts: list[str]
    encoding: str
    word: bytes
    notes: tuple[Note, ...]


def decode_each(texts: Sequence[bytes], reading: Reading) -> DecodedTexts:
    """Decode the cells and labels of a file that is no text file. A chosen encoding never garbles Unicode."""
    sample = b"\n".join(texts)[:BLOCK_BYTES]
    encoding, word = _encoding_of(sample, reading.encoding or reading.code_page), _telling_word(sample)
    decoded = [b"".join(_as_utf8([text], encoding)).decode() for text in texts]
    return DecodedTexts(decoded, encoding, word, _on_encoding(encoding, word, reading))


def encoding_title(encoding: str) -> str:
    return encoding.replace("cp125", "Windows-125").replace("utf", "UTF")


def _encoding_of(sample: bytes, code_page: str | None) -> str:
    code_page = code_page or system_code_page()
    line = _FOREIGN_LINE.search(sample)
    line_bytes = line[0] if line else b"\n"
    # Judging how natural each reading looks garbles short tables, so no chunk is judged.
    match = charset_normalizer.from_bytes(
        line_bytes + b"\n" * (len(line_bytes) % 2),  # UTF-16 has pairs of bytes.
        steps=1,
        chunk_size=0,
        cp_isolation=["utf_8", "utf_16", code_page],
        preemptive_behaviour=False,
    ).best()
    return codecs.lookup(match.encoding).name if match else code_page


def _telling_word(sample: bytes) -> bytes:
    """Return the word with the most bytes beyond ASCII, among the first few hundred that have any."""
    first = _FOREIGN_LINE.search(sample)
    start = max(first.start() - 15, 0) if first else len(sample)
    words = _FOREIGN_WORD.findall(sample, start, start + 2**14)
    return max(words, key=lambda word: len(set(word.translate(None, _ASCII))), default=b"")


def _on_encoding(encoding: str, word: bytes, reading: Reading) -> tuple[Note, ...]:
    if reading.encoding or encoding.startswith("utf"):
        return ()
    note = Note.of(
        "code_page",
        "The file is not Unicode, so it is read as {encoding}, which gives words such as {word!q}. "
        "If that looks wrong, choose another encoding in the import settings.",
        flag=_FLAG,
        encoding=encoding_title(encoding),
        word=word.decode(encoding, "replace"),
    )
    return (note,)


def _as_utf8(blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        decoder = codecs.getincrementaldecoder(encoding)()
        for block in blocks:
            text = decoder.decode(block)
            yield block if encoding == "utf-8" else text.encode()
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        stored, at = getattr(error, "object", b""), getattr(error, "start", 0)
        near = _FOREIGN_WORD.finditer(stored if isinstance(stored, bytes) else b"", max(at - 40, 0), at + 40)
        word = next((match[0] for match in near if match.end() > at), b"")
        where = f", such as {in_quotes(word.decode(encoding, 'replace'))}" if word else ""
        refusal = WrongEncoding(
            f"It is read in the encoding {encoding_title(encoding)}, "
            f"but some of its text is in another{where}. "
            "Choose its encoding in the import settings, or correct that text.",
            flag=_FLAG,
        )
        refusal.word = word
        raise refusal from None


def _check_start(head: str) -> None:
    if not head.strip():
        raise Refusal("It is empty. Export the table again from where it came from.")
    start = head[:4096]
    controls = re.findall(r"[\x00-\x08\x0e-\x19\x1c-\x1e]", start)
    if len(controls) > max(1, len(start) // 50) or start.startswith("%PDF"):
        raise Refusal(
            "It is not a table in a format that Balancer reads, or its text is in another encoding. "
            "Save it as CSV, xlsx or Parquet, or choose its encoding in the import settings.",
            flag=_FLAG,
        )
    if re.match(r'\s*(?:\[\s*)?\{\s*"', start):
        raise Refusal("It holds JSON. Open it in a spreadsheet, and save it as xlsx or CSV.")
