"""Finds a table's header, and makes column names from its one, two or three rows.

It knows headers with a row of group names, and those of Qualtrics, SurveyMonkey and Orange.
"""

import re
from collections import Counter
from dataclasses import dataclass

from ....messages import Message, Note, Refusal, Remedy
from ....numerics.arrays import Ints
from . import orange
from .grid import Grid
from .top_rows import UNITS, YEAR, TopRows, is_datum, is_word

_USE_AS_HEADER = Message("Make it the header")
_IMPORT_ID = re.compile(r"""\{ ?["']ImportId["']""")
_RESPONSE = re.compile(
    r"(?:open-ended |açık uçlu |offene )?(?:response|yanıt|cevap|antwort|beantwortung)"
    r"|(?:réponse|respuesta|resposta|risposta|odpowiedź|reactie)"
    r"(?: ouverte| abierta| aberta| aperta| otwarta)?",
    re.IGNORECASE,
)
"""SurveyMonkey writes this under a question that has only one column."""


@dataclass(frozen=True)
class Header:
    first_index: int
    row_count: int
    names: list[str]
    width: int
    declarations: list[orange.Declaration]

    @classmethod
    def of(cls, grid: Grid, first: int, count: int, *, is_plain: bool = False) -> "Header":
        indices = list(range(first, first + count))
        names, *lower = grid.rows(indices)
        declarations = orange.parse_declarations(*lower) if count == 3 else []
        if count == 2:
            names = _survey_names(names, *lower) or _grouped_names(names, *lower)
        elif count == 1 and not is_plain:
            names, declarations = orange.split_prefixes(names)
        return cls(first, count, names, int(grid.widths[indices].max()), declarations)


def find_header(grid: Grid, used: Ints, chosen: int | None, notes: list[Note]) -> tuple[Header | None, int]:
    """Return the header, if there is one, and the index at which the data begins."""
    if chosen == 0:
        return None, int(used[0])
    if chosen is None:
        first, count = _guess_header_rows(grid, used, notes)
    elif (first := chosen - grid.first_row) in used:
        count = 1
    else:
        raise Refusal.of(
            "empty_header_row",
            "Row {row:d} cannot be the header, because it is empty or does not exist. Choose another row.",
            row=chosen,
        )
    if len(titles := used[used < first]):
        notes.append(_titles_note(grid, titles, is_guessed=chosen is None))
    header = Header.of(grid, first, count, is_plain=chosen is not None) if count else None
    if header and header.declarations:
        template = Message(
            "The file has an Orange header, which sets the type and role of each column. "
            "A question mark (?) is read as a missing value."
        )
        remedy = _header_remedy(Message("Use a plain header"), first + grid.first_row)
        notes.append(Note.of("orange_header", template, remedies=[remedy]))
    return header, first + count


def _guess_header_rows(grid: Grid, used: Ints, notes: list[Note]) -> tuple[int, int]:
    """Return the index of the table's first row, and how many rows its header has."""
    top = TopRows.of(grid, used)
    first = int(used[0])
    if below := [row for row, index in zip(top.rows, top.indices, strict=True) if index > first + 2]:
        kinds, flags = grid.rows([first + 1, first + 2])
        if orange.declares_columns(kinds, flags, below):
            return first, 3
    start = top.table_start()
    for lower in (start, start + 1):
        has_neighbours = top.follows_directly(lower) and lower + 1 < len(top.rows)
        if has_neighbours and (_is_under_group_names(top, lower) or _is_answer_row(top, lower)):
            row = top.indices[lower] + grid.first_row
            template = Message("Rows {upper:d} and {lower:d} were combined to make the column names.")
            remedy = _header_remedy(Message("Use only row {row:d}", row=row), row)
            notes.append(Note.of("grouped_header", template, remedies=[remedy], upper=row - 1, lower=row))
            return top.indices[lower - 1], 2
    row = top.indices[start] + grid.first_row
    if not top.is_header(start):
        template = Message(
            "Row {row:d} looks like data, not a header, so the columns were given numbered names."
        )
        remedy = _header_remedy(_USE_AS_HEADER, row)
        notes.append(Note.of("no_header", template, "warning", remedies=[remedy], row=row))
        return top.indices[start], 0
    if top.has_numbered_names(start):
        template = Message("Row {row:d} is used as the header, although it contains numbers.")
        remedy = _header_remedy(Message("Use no header"), 0)
        notes.append(Note.of("numbered_header", template, "warning", remedies=[remedy], row=row))
    return top.indices[start], 1


def _titles_note(grid: Grid, titles: Ints, *, is_guessed: bool) -> Note:
    may_be_header = is_guessed and grid.filled[titles[0]] > 1
    may_be_table = is_guessed and (grid.filled[titles] > 1).sum() > 2
    return Note.of(
        "title_rows",
        "Rows {rows} were left out, because they look like another table above this one: {text!q}."
        if may_be_table
        else "{rows:Row|Rows} {rows} {rows:was|were} left out, "
        "because {rows:it is|they are} above the table: {text!q}.",
        "warning" if may_be_table else "info",
        remedies=[_header_remedy(_USE_AS_HEADER, int(titles[0]) + grid.first_row)] if may_be_header else [],
        rows=grid.row_numbers(titles),
        text=grid.row_text(titles[0]),
    )


def _header_remedy(label: Message, row: int) -> Remedy:
    return Remedy(label, lambda settings: settings.reread(header_row=row), f"--header-row {row}")


def _is_under_group_names(top: TopRows, lower: int) -> bool:
    """Return whether the row needs the group names above it, because it cannot name every column itself."""
    groups, names = top.rows[lower - 1 : lower + 1]
    starts = _group_starts(groups, names)
    if sum(map(bool, groups)) < 2 or all(start in (None, col) for col, start in enumerate(starts)):
        return False
    for col, name in enumerate(names):
        below = top.column(col, lower)
        if is_datum(name) and (not YEAR.fullmatch(name) or any(map(YEAR.fullmatch, below))):
            return False
        if is_word(name) and name in below:
            return False
    if _duplicates(names):
        return not _duplicates(_grouped_names(groups, names))
    lacks_names = any(is_word(group) and not name for group, name in zip(groups, names, strict=True))
    return lacks_names and any(names[col] for col in top.numeric) and not any(map(is_datum, groups))


def _grouped_names(groups: list[str], names: list[str]) -> list[str]:
    """Put the group's name before a name that is a duplicate or a unit, and before those left of it."""
    starts = _group_starts(groups, names)
    duplicates = _duplicates(names)
    last = {starts[col]: col for col, name in enumerate(names) if name in duplicates or UNITS.fullmatch(name)}
    return [
        f"{groups[start]} {name}" if start is not None and col <= last.get(start, -1) else name or groups[col]
        for col, (start, name) in enumerate(zip(starts, names, strict=True))
    ]


def _group_starts(groups: list[str], names: list[str]) -> list[int | None]:
    """Return where each column's group begins. A group's name stands over its first column, or over all."""
    starts: list[int | None] = []
    start = None
    for col, (group, name) in enumerate(zip(groups, names, strict=True)):
        if name in ("", group):
            start = None
        elif group and (start is None or group != groups[start]):
            start = col
        starts.append(start)
    return starts


def _duplicates(names: list[str]) -> set[str]:
    return {name for name, count in Counter(names).items() if name and count > 1}


def count_question_rows(grid: Grid, names: list[str], body: Ints) -> int:
    """Return how many rows under the header describe the columns, as Qualtrics' questions and IDs do."""
    first_rows = grid.rows(body[:2])
    for count, row in enumerate(first_rows, 1):
        if "ImportId" in "".join(row) and any(map(_IMPORT_ID.match, row)):
            return count
    if any(map(is_datum, first_rows[0])):  # Most tables stop here.
        return 0
    top = TopRows.of(grid, body)
    if len(top.rows) < 4 or not top.numeric or top.is_units(0):
        return 0
    row = top.rows[0]
    if not all(is_word(row[col]) and row[col] not in top.column(col, 0) for col in top.used):
        return 0
    text_columns = [top.column(col, 0) for col in top.used if col not in top.numeric]
    categories = sum(2 * len(set(cells)) <= len(top.rows) for cells in text_columns)
    has_a_question = any(len(row[col].split()) > 2 or row[col] == names[col] for col in top.numeric)
    return int(len(top.numeric) + categories + has_a_question >= 3)


def _is_answer_row(top: TopRows, lower: int) -> bool:
    """Return whether the row names the answers to the questions above it, as in SurveyMonkey's files."""
    questions, answers = top.rows[lower - 1 : lower + 1]
    if not _may_be_questions_and_answers(questions, answers):
        return False
    below = {col: set(top.column(col, lower)) - {""} for col, answer in enumerate(answers) if answer}
    # A tick box holds only its own name, so an answer among other values is data.
    if any(answers[col] in cells and len(cells) > 1 for col, cells in below.items()):
        return False
    unused = Counter(answers[col] for col, cells in below.items() if answers[col] not in cells)
    if any(_RESPONSE.fullmatch(answer) and " " in answer for answer in unused):  # No real answer reads so.
        return True
    has_options = any(not questions[col] and cells == {answers[col]} for col, cells in below.items())
    return not answers[0] and 0 in top.numeric and (has_options or max(unused.values(), default=0) > 1)


def _may_be_questions_and_answers(questions: list[str], answers: list[str]) -> bool:
    are_words = all(is_word(answer) and not UNITS.fullmatch(answer) for answer in answers if answer)
    return are_words and bool(questions[0]) and not any(map(is_datum, questions))


def _survey_names(questions: list[str], answers: list[str]) -> list[str] | None:
    """Name each column after its question, and after its option where a question has several columns."""
    if not any(map(_RESPONSE.fullmatch, answers)):  # The rows are not plainly a survey's.
        return None
    names = []
    question = ""
    for own, following, answer in zip(questions, [*questions[1:], "end"], answers, strict=True):
        question = own or question
        is_alone = own and (following or _RESPONSE.fullmatch(answer))
        names.append(own if is_alone or not answer else f"{question} - {answer}")
    return names
