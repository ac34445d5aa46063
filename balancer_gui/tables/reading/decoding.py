"""Detects the encoding of text, converts it to UTF-8, and refuses misencoded, empty, binary or JSON files."""

import codecs
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import charset_normalizer

from ...messages import Message, Note, Refusal, in_quotes
from ...numerics.progress import SILENT, Progress
from ..code_pages import system_code_page
from ..settings import Reading
from ..sheet import Source

BLOCK_BYTES = 2**20
_NON_ASCII_LINE = re.compile(rb"[\x80-\xff][^\r\n]{0,999}?(?=[\r\n]|\Z)|[\x80-\xff]+")
_NON_ASCII_WORD = re.compile(rb"[A-Za-z]{0,15}(?:[\x80-\xff][@-~]*){1,16}")
_ASCII = bytes(range(128))


class WrongEncoding(Refusal):
    kind = "wrong_encoding"
    word = b""


@dataclass(frozen=True)
class DecodedText:
    """A file's text as blocks of UTF-8 with no byte order mark. The blocks can be iterated over only once."""

    first: bytes
    rest: Iterator[bytes]
    approximate_size: int
    encoding: str
    """This is the encoding that the file was in."""
    notes: tuple[Note, ...] = ()
    in_memory: bytes = b""
    """This is the whole text, unless it is streamed."""
    word: bytes = b""
    """This is a word with letters beyond ASCII, as the file stores it."""

    @classmethod
    def of(cls, blocks: Iterator[bytes], size: int, encoding: str) -> "DecodedText":
        first = next(blocks, b"")
        if encoding == "utf-8" and first.startswith(codecs.BOM_UTF8):
            encoding = "utf-8-sig"
        return cls(first.removeprefix(codecs.BOM_UTF8), blocks, size, encoding)

    @classmethod
    def of_bytes(cls, utf8: bytes, encoding: str = "utf-8") -> "DecodedText":
        return replace(cls.of(in_blocks(io.BytesIO(utf8)), len(utf8), encoding), in_memory=utf8)

    @cached_property
    def head(self) -> str:
        return self.first.decode(errors="ignore")

    def blocks(self) -> Iterator[bytes]:
        yield self.first
        yield from self.rest


def in_blocks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(partial(stream.read, BLOCK_BYTES), b"")


def decode(data: bytes, reading: Reading, progress: Progress = SILENT) -> DecodedText:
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
    return replace(DecodedText.of_bytes(data), encoding=text.encoding, notes=text.notes, word=text.word)


def decode_stream(blocks: Callable[[], Iterator[bytes]], size: int, reading: Reading) -> DecodedText:
    """Decode a file that need not be in memory. Each call of `blocks` starts it again."""
    rest = blocks()
    sample = next((block + next(rest, b"") for block in rest if not block.isascii()), b"")
    encoding = reading.encoding or _detect_encoding(sample, reading.code_page)
    _check_start(next(blocks(), b"").decode(encoding, "replace").removeprefix("\ufeff"))
    word = _example_word(sample)
    text = DecodedText.of(_as_utf8(blocks(), encoding), size, encoding)
    return replace(text, notes=tuple(_encoding_notes(encoding, word, reading)), word=word)


def decode_cells(
    texts: Sequence[bytes], source: Source, reading: Reading, notes: list[Note]
) -> tuple[list[str], Source]:
    """Decode the cells and labels of a binary file. Unicode is recognised even if an encoding was chosen."""
    sample = b"\n".join(texts)[:BLOCK_BYTES]
    encoding = _detect_encoding(sample, reading.encoding or reading.code_page)
    word = _example_word(sample)
    decoded = [b"".join(_as_utf8([text], encoding)).decode() for text in texts]
    notes += _encoding_notes(encoding, word, reading)
    return decoded, replace(source, encoding=encoding, non_ascii_word=word)


def _encoding_title(encoding: str) -> str:
    return encoding.replace("cp125", "Windows-125").replace("utf", "UTF")


def _detect_encoding(sample: bytes, code_page: str | None) -> str:
    """Detect the encoding from the first line that is not ASCII."""
    code_page = code_page or system_code_page()
    line = _NON_ASCII_LINE.search(sample)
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


def _example_word(sample: bytes) -> bytes:
    """Return the word with the most bytes beyond ASCII, among the first few hundred that have any."""
    first = _NON_ASCII_LINE.search(sample)
    start = max(first.start() - 15, 0) if first else len(sample)
    words = _NON_ASCII_WORD.findall(sample, start, start + 2**14)
    return max(words, key=lambda word: len(set(word.translate(None, _ASCII))), default=b"")


def _encoding_notes(encoding: str, word: bytes, reading: Reading) -> Iterator[Note]:
    if reading.encoding or encoding.startswith("utf"):
        return
    yield Note.of(
        "code_page",
        "The file was read with the encoding {encoding}. "
        "If words such as {word!q} look wrong, choose another encoding in the import settings.",
        flag="--encoding",
        encoding=_encoding_title(encoding),
        word=word.decode(encoding, "replace"),
    )


def _as_utf8(blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        decoder = codecs.getincrementaldecoder(encoding)()
        for block in blocks:
            text = decoder.decode(block)
            yield block if encoding == "utf-8" else text.encode()
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise _wrong_encoding(error, encoding) from None


def _wrong_encoding(error: UnicodeError, encoding: str) -> WrongEncoding:
    data = getattr(error, "object", b"")
    start = getattr(error, "start", 0)
    near = _NON_ASCII_WORD.finditer(data if isinstance(data, bytes) else b"", max(start - 40, 0), start + 40)
    word = next((match[0] for match in near if match.end() > start), b"")
    message = Message(
        "Some of the text, such as {word}, does not match the encoding {encoding}. "
        "Choose another encoding in the import settings, or correct the text."
        if word
        else "Some of the text does not match the encoding {encoding}. "
        "Choose another encoding in the import settings, or correct the text.",
        encoding=_encoding_title(encoding),
        word=in_quotes(word.decode(encoding, "replace")),
    )
    refusal = WrongEncoding(message, flag="--encoding")
    refusal.word = word
    return refusal


def _check_start(head: str) -> None:
    if not head.strip():
        raise Refusal.of(
            "empty_table", "The file is empty. Export the table again from the program that made it."
        )
    start = head[:4096]
    controls = re.findall(r"[\x00-\x08\x0e-\x19\x1c-\x1e]", start)
    if len(controls) > max(1, len(start) // 50) or start.startswith("%PDF"):
        raise Refusal.of(
            "unsupported_format",
            "Balancer does not recognise the format or the encoding of this file. "
            "Save it as CSV, xlsx or Parquet, or choose its encoding in the import settings.",
            flag="--encoding",
        )
    if re.match(r'\s*(?:\[\s*)?\{\s*"', start):
        raise Refusal.of(
            "json_file",
            "Balancer cannot read JSON files. "
            "Import the file into a spreadsheet program, and save it as xlsx or CSV.",
        )
