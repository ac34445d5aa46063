"""What calamine does not tell about an xlsx sheet: its error cells, its padded numbers and its spread."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from ....api.errors import Refusal
from ....api.phrases import in_quotes
from ....numerics.progress import Progress

_MOST_EMPTY_CELLS = 50_000_000
_CELL = rb"<(?:\w+:)?c(?=\s)"
_PLACE = rb'(?=[^>]*?\sr="([A-Z]{1,3})(\d+)")'
_FILLED = re.compile(_CELL + _PLACE + rb"[^>]*(?<!/)>")
_ERROR = re.compile(
    _CELL + rb'(?=[^>]*?\st="e")' + _PLACE + rb"[^>]*(?<!/)>(?:<[^>]*>[^<]*){0,2}?<(?:\w+:)?v>([^<]+)"
)


@dataclass
class Overlooked:
    """By column and then by row, both counted from 0."""

    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    digits: dict[int, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    """How many digits a format such as 00000 shows."""


def survey(archive: zipfile.ZipFile | None, sheet: str, progress: Progress) -> Overlooked:
    """Also refuses a sheet that is nearly all gaps: calamine would ask for memory for each, and abort."""
    found = Overlooked()
    if archive is None or (part := _part_of(archive, sheet)) is None:
        return found
    padding = _padding_styles(archive)
    padded = re.compile(_CELL + rb'(?=[^>]*?\ss="(%s)")' % b"|".join(padding) + _PLACE)
    filled, rows, columns = 0, set[int](), set[int]()
    for block in _blocks(archive, part, progress):
        if places := _FILLED.findall(block):
            filled += len(places)
            rows |= {int(places[0][1]), int(places[-1][1])}
            columns |= {_position(letters) for letters in {letters for letters, _ in places}}
        for letters, row, text in _ERROR.findall(block) if b't="e"' in block else ():
            found.errors[_position(letters)][int(row) - 1] = text.decode()
        for style, letters, row in padded.findall(block) if padding else ():
            found.digits[_position(letters)][int(row) - 1] = padding[style]
    area = (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1) if filled else 0
    if area - filled > max(_MOST_EMPTY_CELLS, 10 * filled):
        raise Refusal(
            f"Sheet {in_quotes(sheet)} reaches row {max(rows):,} and column {max(columns) + 1:,}, "
            "but is nearly all "
            "empty. Delete the stray cells far from the table, or choose another sheet.",
            flag="--sheet",
        )
    return found


def _blocks(archive: zipfile.ZipFile, part: str, progress: Progress) -> Iterator[bytes]:
    """Whole rows, a few at a time."""
    rest, size = b"", archive.getinfo(part).file_size
    with archive.open(part) as stream:
        while block := stream.read(2**19):
            progress(stream.tell() / size)
            whole, _, rest = (rest + block).rpartition(b"row>")
            yield whole
    yield rest


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(archive.read(part)).findall(path) if part in archive.namelist() else []


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for entry in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet"):
        if entry.get("name") == sheet:
            link = next((value for key, value in entry.items() if key.endswith("}id")), None)
            part = "xl/" + targets.get(link, "").removeprefix("/").removeprefix("xl/")
            return part if part in archive.namelist() else None
    return None


def _padding_styles(archive: zipfile.ZipFile) -> dict[bytes, int]:
    digits = {
        entry.get("numFmtId"): len(code)
        for entry in _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
        if re.fullmatch("00+", code := entry.get("formatCode", "").split(";")[0])
    }
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf") if digits else []
    return {b"%d" % j: digits[key] for j, xf in enumerate(styles) if (key := xf.get("numFmtId")) in digits}


def _position(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
