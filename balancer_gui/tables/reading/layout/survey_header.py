"""The extra header rows that survey programs, such as Qualtrics and SurveyMonkey, write."""

import re
from collections import Counter

from ....numerics.arrays import Ints
from .grid import Grid
from .header import UNITS, Top, is_datum, is_word

_IMPORT_ID = re.compile(r"""\{ ?["']ImportId["']""")
_RESPONSE = re.compile(
    r"(?:open-ended |açık uçlu |offene )?(?:response|yanıt|cevap|antwort|beantwortung)"
    r"|(?:réponse|respuesta|resposta|risposta|odpowiedź|reactie)"
    r"(?: ouverte| abierta| aberta| aperta| otwarta)?",
    re.IGNORECASE,
)
"""What SurveyMonkey writes under a question that has only one column."""


def question_rows(grid: Grid, names: list[str], body: Ints) -> int:
    """Return how many rows under the header describe the columns, as Qualtrics' questions and IDs do."""
    first_rows = grid.rows(body[:2])
    for count, row in enumerate(first_rows, 1):
        if "ImportId" in "".join(row) and any(map(_IMPORT_ID.match, row)):
            return count
    if any(map(is_datum, first_rows[0])):  # Most tables stop here.
        return 0
    top = Top.of(grid, body)
    if len(top.rows) < 4 or not top.numeric or top.is_units(0):
        return 0
    row = top.rows[0]
    if not all(is_word(row[j]) for j in top.used) or any(row[j] in top.column(j, 0) for j in top.used):
        return 0
    categories = sum(
        2 * len(set(top.column(j, 0))) <= len(top.rows) for j in top.used if j not in top.numeric
    )
    has_a_question = any(len(row[j].split()) > 2 or row[j] == names[j] for j in top.numeric)
    return int(len(top.numeric) + categories + has_a_question >= 3)


def is_answer_row(top: Top, lower: int) -> bool:
    """Return whether the row names the answers to the questions above it, as in SurveyMonkey's files."""
    if not top.follows_at_once(lower) or lower + 1 == len(top.rows):
        return False
    questions, answers = top.rows[lower - 1], top.rows[lower]
    if not all(is_word(answer) and not UNITS.fullmatch(answer) for answer in answers if answer):
        return False
    if not questions[0] or any(map(is_datum, questions)):
        return False
    below = {j: set(top.column(j, lower)) - {""} for j, answer in enumerate(answers) if answer}
    if any(
        answers[j] in cells and len(cells) > 1 for j, cells in below.items()
    ):  # A tick box holds only its name.
        return False
    unused = Counter(answers[j] for j, cells in below.items() if answers[j] not in cells)
    if any(
        _RESPONSE.fullmatch(answer) and " " in answer for answer in unused
    ):  # No real answer is called so.
        return True
    has_options = any(not questions[j] and cells == {answers[j]} for j, cells in below.items())
    return not answers[0] and 0 in top.numeric and (has_options or max(unused.values(), default=0) > 1)


def survey_names(questions: list[str], answers: list[str]) -> list[str] | None:
    """Name each column after its question, and after its option where a question has several columns.

    Return None if the rows are not plainly a survey's.
    """
    if not any(map(_RESPONSE.fullmatch, answers)):
        return None
    names, question = [], ""
    for own, following, answer in zip(questions, [*questions[1:], "end"], answers, strict=True):
        question = own or question
        is_alone = own and (following or _RESPONSE.fullmatch(answer))
        names.append(own if is_alone or not answer else f"{question} - {answer}")
    return names
