"""What is said about the rows and columns around a table. Rows are numbered as in the file."""

from ....messages import Note, Remedy, ShortList
from ....numerics.arrays import Ints

_KEEP = Remedy(
    "Keep such rows", lambda settings: settings.with_reading(keep_all_rows=True), "--keep-all-rows"
)
_LEFT_OUT = {
    "repeated_header": "Left out {rows:row|rows} {rows}, which {rows:looks|look} like the header again: "
    "{texts!q}.",
    "units_row": "Left out row {rows}, which looks like units: {texts!q}.",
    "second_table": "Left out {rows:row|rows} {rows}, which {rows:looks|look} like a second table: "
    "{texts!q}.",
    "large_second_table": "A second table begins with {texts!q}, in {rows:row|rows} {rows}. It is left out. "
    "To use it, move it to a sheet or a file of its own.",
    "block_titles": "Left out {rows:row|rows} {rows}, which {rows:is a title|are titles} above the repeated "
    "header: {texts!q}.",
    "total_rows": "Left out {rows:row|rows} {rows}, which {rows:looks like a total|look like totals}: "
    "{texts!q}.",
    "footnotes": "Left out {rows:row|rows} {rows}, which {rows:looks like a footnote|look like footnotes}: "
    "{texts!q}.",
}
_UNEVEN = {
    "short_rows": "There are fewer cells than columns in {rows:row|rows} {rows}. "
    "They are read from the left: check that they are in the right columns.",
    "long_rows": "There are more cells than columns in {rows:row|rows} {rows}. "
    "They are read from the left: check that they are in the right columns.",
}


def no_header(row: int) -> Note:
    return Note.of(
        "no_header",
        "Row {row:d} looks like data, so the table has no header and its columns are numbered.",
        "warning",
        remedies=[_header_remedy("Use it as the header", row)],
        row=row,
    )


def numbered_header(row: int) -> Note:
    return Note.of(
        "numbered_header",
        "Row {row:d} is taken as the header, although its names are numbers.",
        "warning",
        remedies=[_header_remedy("There is no header", 0)],
        row=row,
    )


def grouped_header(lower: int) -> Note:
    return Note.of(
        "grouped_header",
        "Rows {upper:d} and {lower:d} together name the columns.",
        remedies=[_header_remedy(f"Use only row {lower}", lower)],
        upper=lower - 1,
        lower=lower,
    )


def survey_header(rows: Ints) -> Note:
    return Note.of(
        "survey_header",
        "{rows:Row|Rows} {rows} under the header {rows:describes|describe} the columns, "
        "and {rows:is|are} not "
        "data. The questions there are used as variable labels.",
        remedies=[_KEEP],
        rows=ShortList.of(rows),
    )


def orange_header(row: int) -> Note:
    return Note.of(
        "orange_header",
        "The header is Orange's. It gives the columns their kinds and roles, and a ? counts as missing.",
        remedies=[_header_remedy("Read it as plain names", row)],
    )


def titles(rows: Ints, text: str, *, may_be_header: bool, may_be_table: bool) -> Note:
    return Note.of(
        "title_rows",
        "Left out what looks like another table above this one, in rows {rows}: {text!q}."
        if may_be_table
        else "Left out the title above the table, {rows:row|rows} {rows}: {text!q}.",
        "warning" if may_be_table else "info",
        remedies=[_header_remedy("Use it as the header", int(rows[0]))] if may_be_header else [],
        rows=ShortList.of(rows),
        text=text,
    )


def rows_left_out(kind: str, rows: Ints, texts: list[str]) -> Note:
    return Note.of(
        kind, _LEFT_OUT[kind], "warning", remedies=[_KEEP], rows=ShortList.of(rows), texts=tuple(texts)
    )


def subtotals(rows: Ints) -> Note:
    return Note.of(
        "subtotals",
        "There may be totals in {rows:row|rows} {rows}. They are kept as data: "
        "if they are totals, remove them from the file.",
        "warning",
        rows=ShortList.of(rows),
    )


def hidden(rows: Ints, names: list[str], shown: list[str], are_left_out: bool) -> Note:
    parts = ["{rows:# row|# rows} ({rows})"] * bool(len(rows)) + ["{names:column|columns} {names!q}"] * bool(
        names
    )
    if are_left_out:
        template = "Left out what the sheet hides: {}."
        remedy = Remedy("Use them", lambda settings: settings.with_reading(skip_hidden=False))
    else:
        template = "The sheet hides {}. They are used like the rest, and stay hidden in an exported workbook."
        remedy = Remedy(
            "Leave them out",
            lambda settings: settings.with_reading(skip_hidden=True).for_columns(shown),
            "--skip-hidden",
        )
    return Note.of(
        "hidden_cells",
        template.format(" and ".join(parts)),
        remedies=[remedy],
        rows=ShortList.of(rows),
        names=tuple(names),
    )


def uneven_rows(kind: str, rows: Ints) -> Note:
    return Note.of(kind, _UNEVEN[kind], "warning", rows=ShortList.of(rows))


def empty_rows(rows: Ints) -> Note:
    return Note.of(
        "empty_rows",
        "Left out {rows:# empty row|# empty rows}: {rows:row|rows} {rows}.",
        rows=ShortList.of(rows),
    )


def empty_columns(positions: list[int]) -> Note:
    return Note.of(
        "empty_unnamed_columns",
        "Left out {positions:# empty column|# empty columns} with no name: {positions}.",
        positions=tuple(positions),
    )


def spaces_removed(names: list[str]) -> Note:
    return Note.of("spaces_removed", "Removed the spaces around values in {columns}.", columns=names)


def _header_remedy(label: str, row: int) -> Remedy:
    return Remedy(label, lambda settings: settings.reread(header_row=row), f"--header-row {row}")
