"""Surveying an xlsx sheet."""

import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from xml.etree import ElementTree

import numpy as np

from ....numerics import arrow
from ....numerics.parallel import in_parallel, thread_count
from ....numerics.progress import Progress
from ...cell_places import column_letters, column_position
from ...number_formats import BUILT_IN
from .cell_block import CellBlock, XmlBlock
from .sheet_survey import SheetSurvey, early_date, padded_digits, shows_a_day

BLOCK_BYTES = 2**19

_CELL = rb"<(?:\w+:)?c(?=\s)"
_PLACE = rb'(?=[^<>]*?\sr="([A-Z]{1,3})(\d{1,9})")'
_OPENS = rb"[^<>]*(?<!/)>"
_FILLED = re.compile(_CELL + _PLACE + _OPENS + rb"(?!</)")
_ERROR = re.compile(
    _CELL + rb'(?=[^<>]*?\st="e")' + _PLACE + _OPENS + rb"(?:<[^<>]*>[^<]*){0,2}?<(?:\w+:)?v>([^<]+)"
)
_FORMULA = re.compile(
    _CELL + _PLACE + rb"([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[^<>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_NEGATIVE = rb"(?:<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[^<>]*>))?\s*<(?:\w+:)?v>(-\d+(?:\.\d+)?)<"
_ROW_OR_CELL = re.compile(rb"<(?:\w+:)?(row|c)(?=[\s/>])([^<>]*)")
_WITHOUT_PLACE = re.compile(rb"<(?:\w+:)?(?:row|c)(?=[\s/>])(?![^<>]*?\sr=)")
_FORMULA_TAG = re.compile(rb"f(?<=[<:]f)[\s>/]")  # A pattern that begins with one letter is found sooner.
_NUMBER = re.compile(
    _CELL + rb'(?![^<>]*?\st="[^nd])' + _PLACE + rb'(?:(?=[^<>]*?\ss="(\d{1,9})"))?' + _OPENS
)
_ROW_NUMBER = re.compile(rb'<(?:\w+:)?row\s(?:[^<>]*?\s)?r="(\d{1,9})"')
_HIDDEN = rb'(?=[^<>]*?\s(?:hidden="(?:1|true)"|(?:ht|width)="0"))'
_HIDDEN_ROW = re.compile(rb"<(?:\w+:)?row(?=\s)" + _HIDDEN + rb'[^<>]*?\sr="(\d{1,9})"')
_HIDDEN_COLUMNS = re.compile(
    rb"<(?:\w+:)?col(?=\s)" + _HIDDEN + rb'(?=[^<>]*?\smin="(\d{1,5})")[^<>]*?\smax="(\d{1,5})"'
)


def survey_xlsx(
    archive: zipfile.ZipFile, part: str, keep: Callable[[CellBlock | None], None], progress: Progress
) -> SheetSurvey:
    """Each block is handed to `keep`, as None if it cannot be taken apart."""
    found, results = SheetSurvey(), Counter[bytes]()
    formats = _formats_by_style(archive)
    padding = {style: digits for style, code in formats.items() if (digits := padded_digits(code))}
    padded = re.compile(_CELL + rb'(?=[^<>]*?\ss="(%s)")' % b"|".join(padding) + _PLACE)
    dated = b"|".join(style for style, code in formats.items() if shows_a_day(code))
    negative_date = re.compile(rb' s="(?:%s)"' % dated + _OPENS + _NEGATIVE)
    early = re.compile(_CELL + rb'(?=[^<>]*?\ss="(?:%s)")' % dated + _PLACE + _OPENS + _NEGATIVE)
    settings = _elements(archive, "xl/workbook.xml", "{*}workbookPr")
    from_1904 = any(one.get("date1904") in ("1", "true") for one in settings)
    styles = Counter[tuple[bytes, str]]()
    for done, (block, cells) in enumerate(_taken_apart(_blocks(archive, part, progress))):
        keep(cells)
        _count(block, cells, found)
        # Most blocks hold nothing of note, which their distinct cells and their rows' tags show sooner.
        inside = block if cells is None else arrow.raw_bytes(cells.contents.dictionary).tobytes()
        around = block if cells is None else cells.before + cells.row_tags + cells.after
        for letters, row, text in _ERROR.findall(block) if b't="e"' in inside else ():
            found.texts[column_position(letters)][int(row) - 1] = text.decode()
        if dated and negative_date.search(inside):
            for letters, row, days in early.findall(block):
                spelled = early_date(float(days), from_1904=from_1904)
                found.texts[column_position(letters)][int(row) - 1] = spelled
        for style, letters, row in padded.findall(block) if padding else ():
            found.digits[column_position(letters)][int(row) - 1] = padding[style]
        for letters, row, rest, result in _FORMULA.findall(block) if _FORMULA_TAG.search(inside) else ():
            results[result[:2]] += 1
            if not result and b't="str"' not in rest:  # Text may well be empty.
                found.uncalculated.append((letters + row).decode())
        if b"hidden=" in around or b'="0"' in around:
            found.hidden_rows |= {int(row) - 1 for row in _HIDDEN_ROW.findall(around)}
            for first, last in _HIDDEN_COLUMNS.findall(around):
                found.hidden_columns.update(range(int(first) - 1, int(last)))
        if formats and done < 2:
            styles.update((letters, formats.get(style, "")) for letters, _, style in _NUMBER.findall(block))
    found.formats = {column_position(letters): code for (letters, code), _ in reversed(styles.most_common())}
    waits = any(one.get("fullCalcOnLoad") for one in _elements(archive, "xl/workbook.xml", "{*}calcPr"))
    found.zero_formulas = results[b"0"] if waits and len(results) == 1 else 0
    return found


def _count(block: bytes, cells: CellBlock | None, found: SheetSurvey) -> None:
    if cells is not None:
        found.filled += len(cells.rows)
        found.rows.update(np.unique(cells.rows).tolist())
        found.columns.update(np.flatnonzero(np.bincount(cells.columns)).tolist())
        return
    places = _FILLED.findall(block)
    found.filled += len(places)
    found.rows |= {int(row) - 1 for row in {row for _, row in places}}
    found.columns |= {column_position(letters) for letters in {letters for letters, _ in places}}


def _taken_apart(blocks: Iterator[XmlBlock]) -> Iterator[tuple[bytes, CellBlock | None]]:
    last_row = 0
    while several := list(islice(blocks, 8 * thread_count())):
        for block, cells in zip(several, in_parallel(CellBlock.of, several), strict=True):
            xml = block.xml
            if cells is None and _WITHOUT_PLACE.search(xml):
                xml = _with_places(xml, last_row)
            last_row = int((_ROW_NUMBER.findall(xml if cells is None else cells.row_tags) or [last_row])[-1])
            yield xml, cells


def _with_places(xml: bytes, row: int) -> bytes:
    """A row or a cell may leave out its place, and then follows the one before. `row` is the one above."""
    column = -1

    def with_place(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        given = re.search(rb"""\sr=["']([A-Z]*)(\d{1,9})""", tag[2])
        if tag[1] == b"row":
            row, column = int(given[2]) if given else row + 1, -1
            place = str(row)
        else:
            column = column_position(given[1]) if given else column + 1
            place = f"{column_letters(column)}{row}"
        return (
            tag[0] if given else b'%s r="%s"%s' % (tag[0][: tag.end(1) - tag.start()], place.encode(), tag[2])
        )

    return _ROW_OR_CELL.sub(with_place, xml)


def _blocks(archive: zipfile.ZipFile, part: str, progress: Progress) -> Iterator[XmlBlock]:
    held, size, is_first = list[bytes](), archive.getinfo(part).file_size, True
    with archive.open(part) as stream:
        while block := stream.read(BLOCK_BYTES):
            progress(stream.tell() / size)
            whole, end, rest = block.rpartition(b"row>")
            if end:
                yield XmlBlock(b"".join([*held, whole, end]), is_first, is_last=False)
                held, is_first = [], False
            held.append(rest)
    yield XmlBlock(b"".join(held), is_first, is_last=True)


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(archive.read(part)).findall(path) if part in archive.namelist() else []


def part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for entry in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet"):
        if entry.get("name") == sheet:
            link = next((value for key, value in entry.items() if key.endswith("}id")), None)
            part = "xl/" + targets.get(link, "").removeprefix("/").removeprefix("xl/")
            return part if part in archive.namelist() else None
    return None


def _formats_by_style(archive: zipfile.ZipFile) -> dict[bytes, str]:
    codes = {str(index): code for index, code in BUILT_IN.items()}
    for entry in _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt"):
        codes[entry.get("numFmtId", "")] = entry.get("formatCode", "")
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf")
    return {b"%d" % j: code for j, xf in enumerate(styles) if (code := codes.get(xf.get("numFmtId", "0")))}
