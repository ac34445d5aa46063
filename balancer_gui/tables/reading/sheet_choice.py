"""Chooses which sheet of a workbook, web page or database to read, and tells the analyst of the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...api.file_format import SheetInfo
from ...messages import Message, Note, Refusal, Remedy, ShortList, command_line


def choose_sheet(
    names: Sequence[str],
    visible: Sequence[str],
    size_of: Callable[[str], float | None],
    chosen: str | None,
    notes: list[Note],
) -> str:
    """Return the chosen sheet, or else the first visible one that is at least half as large as any other.

    `size_of` gives None for an empty sheet.
    """
    if not names:
        raise Refusal.of(
            "no_worksheet", "The workbook has no worksheets. Choose a workbook that contains a table."
        )
    if chosen is not None:
        if chosen not in names:
            template = Message("The file has no sheet named {sheet!q}. Choose one of its sheets: {sheets!q}.")
            raise Refusal.of("unknown_sheet", template, sheet=chosen, sheets=ShortList.of(names, most=20))
        return chosen
    sizes = {name: size_of(name) for name in visible or names}
    filled = {name: size for name, size in sizes.items() if size is not None}
    largest = max(filled.values(), default=0)
    name = next((name for name, size in filled.items() if size >= largest / 2), next(iter(sizes)))
    if others := [other for other in names if other != name and sizes.get(other, 0) is not None]:
        notes.append(_other_sheets_note(name, others, list(sizes)))
    return name


def choose_listed_sheet(sheets: Sequence[SheetInfo], chosen: str | None, notes: list[Note]) -> str:
    """Choose among the sheets that a plugin lists."""
    sizes = {sheet.name: 1 if sheet.cells is None else sheet.cells or None for sheet in sheets}
    usual = [sheet.name for sheet in sheets if not sheet.secondary]
    found: list[Note] = []
    name = choose_sheet(list(sizes), usual, sizes.__getitem__, chosen, found)
    template = Message("Sheet {sheet!q} was opened. The file also has {others!q}.")
    for note in found:
        others = (*note.values["shown"], *note.values["hidden"])
        notes.append(replace(note, template=template, values={**note.values, "others": others}))
    return name


def _other_sheets_note(name: str, others: list[str], visible: list[str]) -> Note:
    shown = tuple(other for other in others if other in visible)
    hidden = tuple(other for other in others if other not in visible)
    if shown and hidden:
        template = Message(
            "Sheet {sheet!q} was opened. The workbook also has {shown:sheet|sheets} {shown!q}, "
            "and the hidden {hidden:sheet|sheets} {hidden!q}."
        )
    elif hidden:
        template = Message(
            "Sheet {sheet!q} was opened. The workbook also has the hidden {hidden:sheet|sheets} {hidden!q}."
        )
    else:
        template = Message(
            "Sheet {sheet!q} was opened. The workbook also has {shown:sheet|sheets} {shown!q}."
        )
    remedies = map(_open_sheet_remedy, others[:2])
    return Note.of("other_sheets", template, remedies=remedies, sheet=name, shown=shown, hidden=hidden)


def _open_sheet_remedy(name: str) -> Remedy:
    label = Message("Open sheet {sheet!q}", sheet=name)
    flag = command_line("--sheet", name)
    return Remedy(label, lambda settings: settings.with_reading(sheet=name, header_row=None), flag)
