"""Reads the files and sheets that are to be stacked, each by its own layout, and checks that they fit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from ....messages import Message, Note, Refusal, ShortList
from ....numerics.parallel import in_parallel
from ....numerics.progress import Progress
from ...columns.name_matching import plain_name
from ...formats import Formats
from ...settings import ALL_SHEETS, Reading
from ...sheet import Sheet, Source
from ...writing.atomic_files import is_same_file
from ..file_reader import read_file


@dataclass(frozen=True, eq=False)
class Piece:
    """This is one file or sheet of a stack."""

    name: str
    """It has the folder or the sheet too, where that is needed to tell the pieces apart."""
    sheet: Sheet


def read_pieces(
    paths: Sequence[Path], reading: Reading, progress: Progress, formats: Formats
) -> list[list[Piece]]:
    """Return the pieces of each file."""
    _require_distinct(paths)
    names = _file_names(paths)
    shares = [0.0] * len(paths)

    def read(at: int) -> list[Piece]:
        def report(share: float, _label: object) -> None:
            shares[at] = share
            progress(sum(shares) / len(paths))

        with _naming(paths[at], names[at]):
            return _pieces_of(paths[at], names[at], reading, Progress(report), formats)

    return list(in_parallel(read, range(len(paths)), most_threads=4))


def require_related(pieces: Sequence[Piece]) -> None:
    first = pieces[0]
    for piece in pieces[1:]:
        if not _are_related(first.sheet, piece.sheet):
            raise Refusal.of(
                "unrelated_files",
                "{first!q} and {other!q} cannot be read as one table, because too few of their columns "
                "match. The first has {first_columns!q}, and the second has {other_columns!q}. "
                "Choose files with the same columns, or check their header rows.",
                first=first.name,
                other=piece.name,
                first_columns=ShortList.of(list(first.sheet.columns)),
                other_columns=ShortList.of(list(piece.sheet.columns)),
            )


def _are_related(first: Sheet, second: Sheet) -> bool:
    """Tables that share only a key or two are meant to be joined, and not stacked."""
    shared = (Counter(map(plain_name, first.columns)) & Counter(map(plain_name, second.columns))).total()
    narrow, wide = sorted([len(first.columns), len(second.columns)])
    return 2 * shared > narrow and 5 * shared >= wide


def _require_distinct(paths: Sequence[Path]) -> None:
    for first, second in combinations(paths, 2):
        if is_same_file(first, second):
            template = Message(
                "The file {name!q} is given twice, so its rows would be counted twice. Give each file once."
            )
            raise Refusal.of("same_file_twice", template, name=Source.of(second).name)


def _file_names(paths: Sequence[Path]) -> list[str]:
    """Return the files' names, with as many folders as it takes to tell them apart."""
    parts = [path.absolute().parts for path in paths]
    for depth in range(1, max(map(len, parts), default=1) + 1):
        names = ["/".join(own[-depth:]).encode(errors="replace").decode() for own in parts]
        if len(set(names)) == len(names):
            break
    return names


@contextmanager
def _naming(path: Path, name: str) -> Iterator[None]:
    """A refusal to open a file has its name already, but not its folder or sheet."""
    try:
        yield
    except Refusal as refusal:
        if name != Source.of(path).name:
            refusal.args = (Message("In {name!q}: {text}", name=name, text=refusal.message),)
        raise


def _pieces_of(path: Path, name: str, reading: Reading, progress: Progress, formats: Formats) -> list[Piece]:
    if reading.sheet != ALL_SHEETS:
        return [Piece(name, read_file(path, reading, progress, formats))]
    main = read_file(path, reading.but(sheet=None), progress.part(0, 0.3), formats)
    others = next((note for note in main.notes if note.kind == "other_sheets"), None)
    if others is None:
        return [Piece(name, main)]
    sheets = {
        main.source.sheet: replace(main, notes=tuple(note for note in main.notes if note is not others))
    }
    shown = others.values["shown"]
    for at, title in enumerate(shown):
        part = progress.part(0.3, 1).part(at / len(shown), (at + 1) / len(shown))
        try:
            with _naming(path, f"{path.name}#{title}"):
                sheets[title] = read_file(path, reading.but(sheet=title), part, formats)
        except Refusal as refusal:
            if refusal.kind != "empty_table":
                raise
    kept = _largest_family([sheets[title] for title in main.source.sheets if title in sheets])
    titles = [sheet.source.sheet for sheet in kept]
    notes = []
    if unrelated := [title for title in (main.source.sheet, *shown) if title not in titles]:
        template = Message(
            "{sheets:Sheet|Sheets} {sheets!q} {sheets:is|are} left out, because {sheets:it has|they have} "
            "different columns or no rows."
        )
        notes.append(Note.of("sheets_left_out", template, "warning", sheets=unrelated))
    if hidden := others.values["hidden"]:
        template = Message(
            "{sheets:Sheet|Sheets} {sheets!q} {sheets:is|are} left out, because hidden sheets and database "
            "views are not stacked."
        )
        notes.append(Note.of("hidden_sheets_left_out", template, sheets=hidden))
    kept[0] = replace(kept[0], notes=(*notes, *kept[0].notes))
    return [Piece(f"{name}#{sheet.source.sheet}", sheet) for sheet in kept]


def _largest_family(sheets: list[Sheet]) -> list[Sheet]:
    """Return the sheets with matching columns that have the most rows together."""
    families: list[list[Sheet]] = []
    for sheet in sheets:
        if family := next((family for family in families if _are_related(family[0], sheet)), None):
            family.append(sheet)
        else:
            families.append([sheet])
    return max(families, key=lambda family: sum(map(len, family)))
