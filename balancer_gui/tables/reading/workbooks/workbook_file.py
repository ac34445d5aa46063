"""Opening a workbook, or saying why it does not open."""

import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ....messages import Refusal
from ....numerics.progress import Cancelled, Progress
from ... import limits
from .binary_cells import check_xlsb_spread, survey_xls
from .distinct_cells import DistinctCells
from .ods_cells import survey_ods
from .sheet_cells import SheetCells
from .sheet_survey import SheetSurvey
from .xlsx_cells import part_of, survey_xlsx

_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ExpatError),
    *(NotImplementedError, ValueError, EOFError, LookupError, OverflowError, OSError),
)
_DAMAGED = (
    "The workbook is damaged or cut short. Get a fresh copy, or open it in a spreadsheet and save it again."
)
_LOCKED = "It is protected by a password. Open it in a spreadsheet, and save a copy without one."
_NO_WORKBOOK = "It is an archive or a document, not a workbook. Unpack it, or save its table as xlsx or CSV."


class WorkbookFile:
    """Use it inside `refusing_damage`."""

    def __init__(self, data: bytes, progress: Progress) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        self._surveys = (
            _first_look(self._archive, data, progress) if self._archive else _old_look(data, progress)
        )
        self._largest: dict[str, DistinctCells] = {}
        """The cells of the one sheet so far that is likeliest to be read."""
        try:
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except CalamineError:
            if self._archive is None:
                raise
            self._book = CalamineWorkbook.from_filelike(_repacked(self._archive))
        sheets = [entry for entry in self._book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
        self.names = [entry.name for entry in sheets]
        self.visible = [entry.name for entry in sheets if entry.visible == SheetVisibleEnum.Visible]

    def survey(self, name: str, progress: Progress) -> SheetSurvey:
        if name not in self._surveys:
            found = (
                self._survey_keeping_cells(self._archive, name, progress) if self._archive else SheetSurvey()
            )
            if not found.filled:
                found = _counted(self._book.get_sheet_by_name(name, load_merged_cells=False))
            self._surveys[name] = found
        return self._surveys[name]

    def cells(self, name: str, progress: Progress) -> SheetCells | None:
        """None for an empty sheet."""
        self.survey(name, progress).check_spread(name)
        quick = self._largest.pop(name).sheet(progress) if name in self._largest else None
        self._largest.clear()
        if quick:
            return quick
        # Calamine cannot read the merged cells of an ods file.
        with_merged = self._archive is None or "content.xml" not in self._archive.namelist()
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=with_merged)
        return SheetCells.of(sheet, with_merged=with_merged)

    def _survey_keeping_cells(self, archive: zipfile.ZipFile, name: str, progress: Progress) -> SheetSurvey:
        if (part := part_of(archive, name)) is None:
            return SheetSurvey()
        cells = DistinctCells(archive, name, part)
        found = survey_xlsx(archive, part, cells.add, progress)
        if all(found.size > other.size for other in self._surveys.values()):
            self._largest = {name: cells}
        return found


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in calamine is not an Exception, and its class cannot be imported.
        if isinstance(error, _DAMAGE) or type(error).__name__ == "PanicException":
            raise Refusal(_DAMAGED) from None
        raise


def _first_look(archive: zipfile.ZipFile, data: bytes, progress: Progress) -> dict[str, SheetSurvey]:
    parts, unpacked = archive.namelist(), sum(entry.file_size for entry in archive.infolist())
    limits.check_size(unpacked, "Unpacked, the workbook")
    if unpacked > max(2**27, 200 * len(data)):
        raise Refusal(
            f"It unpacks to {unpacked // len(data):,} times its size, far more than any table does. "
            "Get a fresh copy, or save its table as CSV."
        )
    if any(entry.flag_bits & 1 for entry in archive.infolist()):
        raise Refusal(_LOCKED)
    if "META-INF/manifest.xml" in parts and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise Refusal(_LOCKED)
    if "content.xml" in parts and ("mimetype" not in parts or b"spreadsheet" in archive.read("mimetype")):
        return survey_ods(archive, progress)
    if not any("workbook" in part.lower() and part.lower().startswith("xl") for part in parts):
        raise Refusal(_NO_WORKBOOK)
    check_xlsb_spread(archive, progress)
    return {}


def _old_look(data: bytes, progress: Progress) -> dict[str, SheetSurvey]:
    """The container of an xls file also serves for Word documents, and for encrypted xlsx."""

    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in data

    if has_stream("EncryptedPackage"):
        raise Refusal(_LOCKED)
    if has_stream("WordDocument") and not has_stream("Workbook"):
        raise Refusal(_NO_WORKBOOK)
    for with_styles in (True, False):  # Some programs write sound cells and broken styles.
        try:
            return survey_xls(data, progress, with_styles=with_styles)
        except (Cancelled, Refusal):
            raise
        except Exception as error:  # xlrd raises whatever it runs into.
            if "encrypted" in str(error):
                raise Refusal(_LOCKED) from None
    raise Refusal(_DAMAGED)


def _repacked(archive: zipfile.ZipFile) -> io.BytesIO:
    """Calamine refuses an archive whose two copies of a date differ. Spreadsheets do not mind."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as old, packed.open(name, "w", force_zip64=True) as new:
                shutil.copyfileobj(old, new)
    copy.seek(0)
    return copy


def _counted(sheet: CalamineSheet) -> SheetSurvey:
    found = SheetSurvey()
    for row, cells in enumerate(sheet.iter_rows() if sheet.start else ()):
        if filled := len(cells) - cells.count(""):
            found.filled += filled
            found.rows.add(row)
            if len(found.columns) < sheet.width:
                found.columns.update(column for column, cell in enumerate(cells) if cell != "")
    return found
