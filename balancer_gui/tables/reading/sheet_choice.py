"""Choosing among a file's sheets."""

from collections.abc import Callable, Sequence

from ...messages import Note, Refusal, Remedy, command_line, in_quotes, quoted


def choose_sheet(
    names: Sequence[str],
    visible: Sequence[str],
    size_of: Callable[[str], float | None],
    chosen: str | None,
    notes: list[Note],
) -> str:
    """The one that was asked for, or else the first visible one that is about as large as any.

    An empty sheet's size is None.
    """
    if not names:
        raise Refusal("It has no worksheet. Choose a workbook that holds a table.")
    if chosen is not None:
        if chosen not in names:
            raise Refusal(f"It has no sheet {in_quotes(chosen)}. Choose one of {quoted(names, most=20)}.")
        return chosen
    sizes = {name: size_of(name) for name in visible or names}
    filled = {name: size for name, size in sizes.items() if size is not None}
    largest = max(filled.values(), default=0)
    name = next((name for name, size in filled.items() if size >= largest / 2), next(iter(sizes)))
    if others := [other for other in names if other != name and sizes.get(other, 0) is not None]:
        notes.append(_other_sheets(name, others, list(sizes)))
    return name


def _other_sheets(name: str, others: list[str], visible: list[str]) -> Note:
    shown = tuple(other for other in others if other in visible)
    hidden = tuple(other for other in others if other not in visible)
    if shown and hidden:
        template = "Read sheet {sheet!q}. The workbook also has {shown!q}, and {hidden!q} (hidden)."
    elif hidden:
        template = "Read sheet {sheet!q}. The workbook also has {hidden!q} (hidden)."
    else:
        template = "Read sheet {sheet!q}. The workbook also has {shown!q}."
    remedies = [_open_sheet(other) for other in others[:2]]
    return Note.of("other_sheets", template, remedies=remedies, sheet=name, shown=shown, hidden=hidden)


def _open_sheet(name: str) -> Remedy:
    flag = command_line("--sheet", name)
    return Remedy(
        f"Open {in_quotes(name)}", lambda settings: settings.with_reading(sheet=name, header_row=None), flag
    )
