"""Every function and operator. The window's formula box completes from `FUNCTIONS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ..calls import Call
from ..operands import Operand
from . import arithmetic, comparing, conditions, date_functions, text_functions


@dataclass(frozen=True)
class FormulaFunction:
    usage: str
    help: str
    run: Callable[[Call], Operand]
    optional: int = 0
    """How many of the last arguments in `usage` may be left out."""

    @property
    def most(self) -> int | None:
        return None if "..." in self.usage else self.usage.count(",") + 1

    @property
    def least(self) -> int:
        return self.usage.replace(", ...", "").count(",") + 1 - self.optional

    @property
    def arity(self) -> str:
        return str(self.least) if self.least == self.most else f"{self.least} or {self.most or 'more'}"


_ALL = [
    FormulaFunction(
        "IF(condition, then, otherwise)",
        "Gives one value where the condition is true, and another where it is false.",
        conditions.choose,
        optional=1,
    ),
    FormulaFunction(
        "AND(condition, condition, ...)", "Is true where all the conditions are.", conditions.all_of, 1
    ),
    FormulaFunction("OR(condition, condition, ...)", "Is true where any condition is.", conditions.any_of, 1),
    FormulaFunction("NOT(condition)", "Is true where the condition is false.", conditions.opposite),
    FormulaFunction("ISBLANK(value)", "Is true where the value is missing.", conditions.is_blank),
    FormulaFunction("ABS(number)", "Gives the number without its sign.", arithmetic.absolute),
    FormulaFunction(
        "ROUND(number, digits)",
        "Rounds to so many decimals, with a half going away from zero.",
        arithmetic.round_half_away,
    ),
    FormulaFunction(
        "INT(number)", "Rounds down to a whole number, so -2.3 gives -3.", arithmetic.rounded_down
    ),
    FormulaFunction(
        "SUM(number, number, ...)",
        "Adds numbers within each row, and skips missing values.",
        arithmetic.total,
    ),
    FormulaFunction(
        "AVERAGE(number, number, ...)",
        "Gives the mean of some numbers within each row, and skips missing values.",
        arithmetic.average,
    ),
    FormulaFunction("SQRT(number)", "Gives the square root.", arithmetic.elementwise(np.sqrt)),
    FormulaFunction("LN(number)", "Gives the natural logarithm.", arithmetic.elementwise(np.log)),
    FormulaFunction("LOG10(number)", "Gives the logarithm to base 10.", arithmetic.elementwise(np.log10)),
    FormulaFunction("EXP(number)", "Gives e to the power of the number.", arithmetic.elementwise(np.exp)),
    FormulaFunction(
        "MIN(value, value, ...)",
        "Gives the least of some numbers or dates within each row.",
        arithmetic.extreme(np.minimum),
    ),
    FormulaFunction(
        "MAX(value, value, ...)",
        "Gives the greatest of some numbers or dates within each row.",
        arithmetic.extreme(np.maximum),
    ),
    FormulaFunction("LEFT(text, count)", "Gives the first characters, or just one.", text_functions.left, 1),
    FormulaFunction("RIGHT(text, count)", "Gives the last characters, or just one.", text_functions.right, 1),
    FormulaFunction(
        "MID(text, start, count)", "Gives characters from a position, counted from 1.", text_functions.middle
    ),
    FormulaFunction("LEN(text)", "Gives the number of characters.", text_functions.length),
    FormulaFunction("TRIM(text)", "Removes all spaces but one between words.", text_functions.trim),
    FormulaFunction("UPPER(text)", "Gives the text in capitals.", text_functions.upper),
    FormulaFunction("LOWER(text)", "Gives the text in small letters.", text_functions.lower),
    FormulaFunction(
        "CONTAINS(text, part)", "Is true where the text holds the part, in any case.", text_functions.contains
    ),
    FormulaFunction("EXACT(text, text)", "Is true where both are the same, in case too.", comparing.exact),
    FormulaFunction("VALUE(text)", "Reads text as a number with a decimal point.", text_functions.value),
    FormulaFunction("YEAR(date)", "Gives the year.", date_functions.date_part("year")),
    FormulaFunction("MONTH(date)", "Gives the month, from 1 to 12.", date_functions.date_part("month")),
    FormulaFunction("DAY(date)", "Gives the day of the month.", date_functions.date_part("day")),
    FormulaFunction(
        "WEEKDAY(date, type)",
        "Gives the day of the week: Sunday is 1, or Monday is 1 with type 2 and 0 with type 3.",
        date_functions.weekday,
        optional=1,
    ),
    FormulaFunction("HOUR(date)", "Gives the hour, from 0 to 23.", date_functions.date_part("hour")),
    FormulaFunction("DAYS(end, start)", "Gives the whole days from start to end.", date_functions.days),
]

FUNCTIONS: Mapping[str, FormulaFunction] = {function.usage.partition("(")[0]: function for function in _ALL}

OPERATORS: Mapping[str, Callable[[Call], Operand]] = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "^": arithmetic.power,
    "negative": arithmetic.negative,
    "&": text_functions.join,
    **{sign: comparing.comparison(sign) for sign in comparing.SIGNS},
}
