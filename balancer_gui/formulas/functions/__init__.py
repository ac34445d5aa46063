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
        "Gives one value where the condition is true, and another where it is false."
    ),
    Message("AND(condition, condition, ...)"): Message("Is true where all the conditions are."),
    Message("OR(condition, condition, ...)"): Message("Is true where any condition is."),
    Message("NOT(condition)"): Message("Is true where the condition is false."),
    Message("ISBLANK(value)"): Message("Is true where the value is missing."),
    Message("ABS(number)"): Message("Gives the number without its sign."),
    Message("ROUND(number, digits)"): Message(
        "Rounds to so many decimals, with a half going away from zero."
    ),
    Message("INT(number)"): Message("Rounds down to a whole number, so -2.3 gives -3."),
    Message("SUM(number, number, ...)"): Message("Adds numbers within each row, and skips missing values."),
    Message("AVERAGE(number, number, ...)"): Message(
        "Gives the mean of some numbers within each row, and skips missing values."
    ),
    Message("SQRT(number)"): Message("Gives the square root."),
    Message("LN(number)"): Message("Gives the natural logarithm."),
    Message("LOG10(number)"): Message("Gives the logarithm to base 10."),
    Message("EXP(number)"): Message("Gives e to the power of the number."),
    Message("MIN(value, value, ...)"): Message("Gives the least of some numbers or dates within each row."),
    Message("MAX(value, value, ...)"): Message(
        "Gives the greatest of some numbers or dates within each row."
    ),
    Message("LEFT(text, count)"): Message("Gives the first characters, or just one."),
    Message("RIGHT(text, count)"): Message("Gives the last characters, or just one."),
    Message("MID(text, start, count)"): Message("Gives characters from a position, counted from 1."),
    Message("LEN(text)"): Message("Gives the number of characters."),
    Message("TRIM(text)"): Message("Removes all spaces but one between words."),
    Message("UPPER(text)"): Message("Gives the text in capitals."),
    Message("LOWER(text)"): Message("Gives the text in small letters."),
    Message("CONTAINS(text, part)"): Message("Is true where the text holds the part, in any case."),
    Message("EXACT(text, text)"): Message("Is true where both are the same, in case too."),
    Message("VALUE(text)"): Message("Reads text as a number with a decimal point."),
    Message("YEAR(date)"): Message("Gives the year."),
    Message("MONTH(date)"): Message("Gives the month, from 1 to 12."),
    Message("DAY(date)"): Message("Gives the day of the month."),
    Message("WEEKDAY(date, type)"): Message(
        "Gives the day of the week: Sunday is 1, or Monday is 1 with type 2 and 0 with type 3."
    ),
    Message("HOUR(date)"): Message("Gives the hour, from 0 to 23."),
    Message("DAYS(end, start)"): Message("Gives the whole days from start to end."),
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
