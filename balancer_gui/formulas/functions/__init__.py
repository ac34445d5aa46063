"""Lists the functions and operators of formulas, with their code and each function's usage and help."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...messages import Message, ShortList
from ..calls import Call
from ..operands import Operand
from . import arithmetic, dates, logical, text

_LAST_ARGUMENT_OPTIONAL = ("IF", "AND", "OR", "LEFT", "RIGHT", "WEEKDAY")


@dataclass(frozen=True)
class FormulaFunction:
    usage: Message
    """Its English gives the function's name and how many arguments it takes."""
    help: Message

    @property
    def name(self) -> str:
        return self.usage.english.partition("(")[0]

    @property
    def most(self) -> int | None:
        return None if "..." in self.usage.english else self.usage.english.count(",") + 1

    @property
    def least(self) -> int:
        return self.usage.english.replace(", ...", "").count(",") + 1 - (self.name in _LAST_ARGUMENT_OPTIONAL)

    @property
    def arity(self) -> Message:
        if self.most is None:
            return Message("{count} or more", count=self.least)
        return Message("{counts}", counts=ShortList.of(sorted({self.least, self.most}), conjunction="or"))


_HELP = {
    Message("IF(condition, then, otherwise)"): Message(
        "Returns one value if the condition is true, and another if it is false."
    ),
    Message("AND(condition, condition, ...)"): Message("Returns TRUE if all the conditions are true."),
    Message("OR(condition, condition, ...)"): Message("Returns TRUE if at least one condition is true."),
    Message("NOT(condition)"): Message("Returns TRUE if the condition is false."),
    Message("ISBLANK(value)"): Message("Returns TRUE if the value is missing."),
    Message("ABS(number)"): Message("Returns the absolute value: the number without its sign."),
    Message("ROUND(number, digits)"): Message(
        "Rounds to the given number of decimal places. Halves are rounded away from zero."
    ),
    Message("INT(number)"): Message("Rounds down to an integer, so -2.3 becomes -3."),
    Message("SUM(number, number, ...)"): Message(
        "Adds the numbers within each row, and ignores missing values."
    ),
    Message("AVERAGE(number, number, ...)"): Message(
        "Returns the mean of the numbers within each row, and ignores missing values."
    ),
    Message("SQRT(number)"): Message("Returns the square root."),
    Message("LN(number)"): Message("Returns the natural logarithm."),
    Message("LOG10(number)"): Message("Returns the base-10 logarithm."),
    Message("EXP(number)"): Message("Returns e to the power of the number."),
    Message("MIN(value, value, ...)"): Message(
        "Returns the smallest number or the earliest date within each row."
    ),
    Message("MAX(value, value, ...)"): Message(
        "Returns the largest number or the latest date within each row."
    ),
    Message("LEFT(text, count)"): Message(
        "Returns the first characters of the text. The default count is 1."
    ),
    Message("RIGHT(text, count)"): Message(
        "Returns the last characters of the text. The default count is 1."
    ),
    Message("MID(text, start, count)"): Message(
        "Returns part of the text. The first character is at position 1."
    ),
    Message("LEN(text)"): Message("Returns the number of characters."),
    Message("TRIM(text)"): Message("Removes all spaces, except single spaces between words."),
    Message("UPPER(text)"): Message("Converts the text to upper case."),
    Message("LOWER(text)"): Message("Converts the text to lower case."),
    Message("CONTAINS(text, part)"): Message(
        "Returns TRUE if the text contains the part. It is not case-sensitive."
    ),
    Message("EXACT(text, text)"): Message(
        "Returns TRUE if the two texts are the same. It is case-sensitive."
    ),
    Message("VALUE(text)"): Message('Converts text such as "2.5" to a number.'),
    Message("YEAR(date)"): Message("Returns the year."),
    Message("MONTH(date)"): Message("Returns the month, from 1 to 12."),
    Message("DAY(date)"): Message("Returns the day of the month."),
    Message("WEEKDAY(date, type)"): Message(
        "Returns the day of the week. By default, Sunday is 1. "
        "With type 2, Monday is 1, and with type 3, Monday is 0."
    ),
    Message("HOUR(date)"): Message("Returns the hour, from 0 to 23."),
    Message("DAYS(end, start)"): Message(
        "Returns the number of whole days from the start date to the end date."
    ),
}
FUNCTIONS = {function.name: function for function in map(FormulaFunction, _HELP, _HELP.values())}

IMPLEMENTATIONS: Mapping[str, Callable[[Call], Operand]] = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "^": arithmetic.power,
    "negative": arithmetic.negative,
    "&": text.join,
    **{sign: partial(logical.compare, sign) for sign in logical.COMPARISONS},
    "IF": logical.choose,
    "AND": logical.all_of,
    "OR": logical.any_of,
    "NOT": logical.negation,
    "ISBLANK": logical.is_blank,
    "ABS": arithmetic.absolute,
    "ROUND": arithmetic.round_half_away,
    "INT": arithmetic.round_down,
    "SUM": arithmetic.total,
    "AVERAGE": arithmetic.average,
    "SQRT": partial(arithmetic.elementwise, np.sqrt),
    "LN": partial(arithmetic.elementwise, np.log),
    "LOG10": partial(arithmetic.elementwise, np.log10),
    "EXP": partial(arithmetic.elementwise, np.exp),
    "MIN": partial(arithmetic.extreme, np.minimum),
    "MAX": partial(arithmetic.extreme, np.maximum),
    "LEFT": text.left,
    "RIGHT": text.right,
    "MID": text.middle,
    "LEN": text.length,
    "TRIM": text.trim,
    "UPPER": text.upper,
    "LOWER": text.lower,
    "CONTAINS": text.contains,
    "EXACT": logical.exact,
    "VALUE": text.value,
    "YEAR": partial(dates.part, "year"),
    "MONTH": partial(dates.part, "month"),
    "DAY": partial(dates.part, "day"),
    "WEEKDAY": dates.weekday,
    "HOUR": partial(dates.part, "hour"),
    "DAYS": dates.days,
}
