"""Bytes to text."""

import re
from dataclasses import dataclass
from functools import cached_property

import charset_normalizer

from ...api.errors import Refusal
from ..notes import Note
from ..settings import Reading

_HEAD_BYTES = 2**20
_NOT_TEXT = (
    "It is not a table in a format that Balancer reads, or its text is in another encoding. "
    "Save it as CSV, xlsx or Parquet, or choose its encoding in the import settings (--encoding)."
)


@dataclass(frozen=True)
class Text:
    utf8: bytes
    encoding: str
    """What the file was in."""
    notes: tuple[Note, ...] = ()

    @cached_property
    def head(self) -> str:
        return self.utf8[:_HEAD_BYTES].decode("utf-8-sig", "ignore")


def decode(data: bytes, reading: Reading) -> Text:
    text = _as_chosen(data, reading.encoding) if reading.encoding else _as_found(data, reading.code_page)
    start = text.head[:4096]
    if not text.head.strip():
        raise Refusal("It is empty. Export the table again from where it came from.")
    if len(re.findall(r"[\x00-\x08\x0e-\x19\x1c-\x1e]", start)) > max(
        1, len(start) // 50
    ) or start.startswith("%PDF"):
        raise Refusal(_NOT_TEXT)
    if re.match(r'\s*(?:<(?:\?xml|!doctype|html|table)\b|(?:\[\s*)?\{\s*")', start, re.IGNORECASE):
        raise Refusal(
            "It holds a web page, XML or JSON. Open it in a spreadsheet, and save it as xlsx or CSV."
        )
    return text


def _as_found(data: bytes, code_page: str) -> Text:
    # Judging how natural each reading looks garbles short tables, so no sample is judged: the first
    # encoding in which the bytes are valid wins.
    match = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=["utf_8", "utf_16", code_page], preemptive_behaviour=False
    ).best()
    if match is None:
        raise Refusal(_NOT_TEXT)
    if match.encoding == "utf_8":
        return Text(data, "utf-8-sig" if match.bom else "utf-8")
    if match.encoding == "utf_16":
        return Text(match.output(), "utf-16")
    note = Note(
        f"The file is not Unicode, so it is read as {code_page.replace('cp125', 'Windows-125')}. "
        "If letters look wrong, choose another encoding in the import settings (--encoding)."
    )
    return Text(match.output(), code_page, (note,))


def _as_chosen(data: bytes, encoding: str) -> Text:
    try:
        return Text(data.decode(encoding).encode(), encoding)
    except UnicodeError:
        raise Refusal(
            f"Its text is not in {encoding}. Choose another encoding, or let Balancer find it."
        ) from None
