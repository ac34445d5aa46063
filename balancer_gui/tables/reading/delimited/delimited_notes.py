"""What is said about how text was split into cells."""

from ....messages import Note, Remedy, ShortList
from ....numerics.arrays import Ints
from ...settings import SEPARATORS

_NO_QUOTES = Remedy(
    "All quotation marks are text", lambda settings: settings.with_reading(quote="none"), "--quote none"
)
_ALL_QUOTES = Remedy(
    "They enclose cells", lambda settings: settings.with_reading(quote="double"), "--quote double"
)
_SEPARATORS = {",": "commas", ";": "semicolons", "|": "bars", " ": "spaces", "\t": "tabs"}

LAST_SEMICOLONS = Note.of(
    "last_semicolons", "Left out the semicolons that end the lines.", flag="--separator"
)
BACKSLASHES = Note.of(
    "backslash_escapes",
    r"A backslash is taken to make the next mark text, as in \", and is left off.",
    remedies=[
        Remedy("Keep backslashes", lambda settings: settings.with_reading(escape="none"), "--escape none")
    ],
)


def one_column(separator: str, *, is_pasted: bool = False) -> Note:
    name = next(name for name, character in SEPARATORS.items() if character == separator)
    split = Remedy(
        f"Split at {_SEPARATORS[separator]}",
        lambda settings: settings.reread(separator=separator),
        f"--separator {name}",
    )
    if is_pasted:
        template = "The pasted text has no tabs, so it is one column. Its cells may be separated by {marks}."
    else:
        template = "The file is read as one column, but its cells may be separated by {marks}."
    return Note.of("one_column", template, "warning", remedies=[split], marks=_SEPARATORS[separator])


def stray_quotes(example: str, count: int) -> Note:
    return Note.of(
        "stray_quotes",
        "A quotation mark opens {count:# cell|# cells} without enclosing {count:it|them}, "
        "as in {example!q}. Such marks are kept as text.",
        "warning",
        remedies=[_NO_QUOTES, _ALL_QUOTES],
        count=count,
        example=example,
    )


def wrapped_lines(rows: Ints) -> Note:
    return Note.of(
        "wrapped_lines",
        "All the cells of {rows:row|rows} {rows} were inside one pair of quotation marks, as a spreadsheet "
        "can save them. They are split into their columns.",
        remedies=[Remedy("Keep as one cell", _ALL_QUOTES.edit, _ALL_QUOTES.flag)],
        rows=ShortList.of(rows),
    )


def swallowed_rows(rows: Ints) -> Note:
    return Note.of(
        "swallowed_rows",
        "A quoted cell in {rows:row|rows} {rows} runs over several lines that look like rows. "
        "Check for a stray quotation mark.",
        "warning",
        remedies=[_NO_QUOTES],
        rows=ShortList.of(rows),
    )
