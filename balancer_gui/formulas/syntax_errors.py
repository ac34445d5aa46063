"""Checks a formula's syntax and function calls, and explains each error by what was probably meant."""

import re
from decimal import Decimal
from typing import Any

from ..messages import Message
from .functions import FUNCTIONS
from .mistakes import FormulaMistake, Place, nearest_name
from .nodes import Node

MOST_CHARACTERS = 5000
MOST_LEVELS = 50

_CURLY_DOUBLE_QUOTES = "“”„‟«»"
_USE_STRAIGHT_QUOTES = Message('Put text in straight double quotes, as in "old".')
_MEANT_SIGNS = {"≠": "<>", "≤": "<=", "≥": ">=", "×": "*", "÷": "/"}
_MEANT_SIGNS |= {"=>": ">=", "=<": "<=", "><": "<>", "**": "^"}
_REMEDIES = {
    **{typed: Message("Write {sign} instead.", sign=sign) for typed, sign in _MEANT_SIGNS.items()},
    **dict.fromkeys("−–", Message("Type the ordinary minus sign (-) instead.")),
    "'": _USE_STRAIGHT_QUOTES,
    "!": Message("Write <> for 'does not equal', or use NOT(condition)."),
    "%": Message("Write a percentage as a decimal number, such as 0.05 for 5%."),
    "|": Message("Write OR(condition, condition)."),
    "]": Message("Remove it, or add a '[' before the column name."),
    "==": Message("Write a single = instead."),
    "&&": Message("Write AND(condition, condition)."),
}
_TOKENS_THAT_END_A_VALUE = ("NUMBER", "TEXT", "COLUMN", "WORD", "CLOSE")


def check_text(formula: str) -> None:
    if len(formula) > MOST_CHARACTERS:
        template = Message(
            "The formula has {length} characters, but the limit is {most}. "
            "Calculate part of it in an earlier step."
        )
        place = Place(formula, MOST_CHARACTERS, len(formula))
        raise place.mistake("formula_too_long", template, length=len(formula), most=MOST_CHARACTERS)
    if formula.strip() in ("", "="):
        template = Message("The formula is empty. Type a formula, such as [age] > 60.")
        raise Place(formula, 0, len(formula)).mistake("formula_empty", template)
    if surrogate := re.search("[\ud800-\udfff]", formula):
        template = Message("Character {position} of the formula is not valid. Delete it and type it again.")
        raise Place(formula, *surrogate.span()).mistake("formula_damaged", template, position=surrogate.end())


def check_brackets(formula: str, tokens: list[Any]) -> None:
    opened: list[Place] = []
    for token in tokens:
        place = Place(formula, token.start_pos, token.end_pos)
        if token.type == "OPEN":
            opened.append(place)
            if len(opened) > MOST_LEVELS:
                template = Message(
                    "In the formula, {place} is nested more than {most} levels deep. "
                    "Calculate part of the formula in an earlier step."
                )
                raise place.mistake("formula_too_deep", template, most=MOST_LEVELS)
        elif token.type == "CLOSE" and opened:
            opened.pop()
        elif token.type == "CLOSE":
            template = Message(
                "In the formula, {place} has no opening bracket. Remove it, or add a '(' before it."
            )
            raise place.mistake("formula_unpaired_bracket", template)
    if opened:
        template = Message("In the formula, {place} has no closing bracket. Add a ')'.")
        raise opened[-1].mistake("formula_unpaired_bracket", template)


def check_tree(formula: str, tokens: list[Any], tree: Node) -> None:
    """Refuse what the grammar lets through: wrong calls, bare words, huge numbers and decimal commas."""
    commas = _commas_between_digits(formula, tokens)
    for node in tree.walk():
        if node.kind == "function":
            _check_call(formula, node, commas)
        elif node.kind == "literal" and node.value is None:
            raise _bare_word(formula, node.start, node.end)
        elif isinstance(node.value, Decimal) and not node.value.is_finite():
            template = Message("In the formula, {place} is too large. Use a number below 1e308.")
            raise Place(formula, node.start, node.end).mistake("formula_number_too_large", template)
    if commas and any(token == ";" for token in tokens):
        raise _decimal_comma(next(iter(commas.values())))


def unexpected_character(formula: str, start: int) -> FormulaMistake:
    if formula[start] == '"' and (curly := re.search(f"[{_CURLY_DOUBLE_QUOTES}]", formula[start:])):
        start += curly.start()
    character = formula[start]
    place = Place(formula, start, len(formula) if character in '"[' else start + 1)
    if character in f"{_CURLY_DOUBLE_QUOTES}‘’‚":
        template = Message("In the formula, {place} is not a straight quote. {remedy}")
        return place.mistake("formula_typographic_quote", template, remedy=_USE_STRAIGHT_QUOTES)
    if character == '"':
        template = Message('In the formula, {place} has no closing quote. Add a " where the text ends.')
        return place.mistake("formula_unpaired_quote", template)
    if character == "[":
        template = Message("In the formula, {place} has no closing bracket. Add a ']' after the column name.")
        return place.mistake("formula_unpaired_bracket", template)
    template = Message("In the formula, {place} is not allowed. {remedy}")
    remedy = _REMEDIES.get(character, Message("Remove it, or put it in double quotes if it is text."))
    return place.mistake("formula_unknown_character", template, remedy=remedy)


def unexpected_token(formula: str, tokens: list[Any], token: Any) -> FormulaMistake:
    if token.type == "$END":
        place = Place(formula, tokens[-1].start_pos, tokens[-1].end_pos)
        template = Message("In the formula, {place} needs a value after it. Add a value.")
        return place.mistake("formula_value_expected", template)
    place = Place(formula, token.start_pos, token.end_pos)
    before = next((other for other in reversed(tokens) if other.start_pos < place.start), None)
    if number := _commas_between_digits(formula, tokens).get(place.end):
        return _decimal_comma(number)
    if before is not None and (remedy := _REMEDIES.get(before + token)):
        place = Place(formula, before.start_pos, place.end)
        template = Message("In the formula, {place} is not an operator. {remedy}")
        return place.mistake("formula_unknown_operator", template, remedy=remedy)
    if before is None or before.type not in _TOKENS_THAT_END_A_VALUE:
        template = Message(
            "In the formula, {place} needs a value before it. Add a value, or remove this part."
        )
        return place.mistake("formula_value_expected", template)
    if before.type == "WORD" and before.upper() not in ("TRUE", "FALSE"):
        return _bare_word(formula, before.start_pos, place.end if token.type == "WORD" else before.end_pos)
    if token.upper() in ("AND", "OR"):
        template = Message(
            "In the formula, {place} cannot be written between conditions. "
            "Write {word}(condition, condition)."
        )
    elif token.type == "SEPARATOR":
        template = Message(
            "In the formula, {place} can only separate the arguments of a function. "
            "Remove it, or add a function name before the bracket."
        )
    else:
        template = Message(
            "In the formula, {place} comes directly after another value. "
            "Put a comma, or an operator such as + or &, between them."
        )
    return place.mistake("formula_operator_expected", template, word=token.upper())


def _check_call(formula: str, node: Node, commas: dict[int, Place]) -> None:
    function = FUNCTIONS.get(node.name)
    if function is None:
        raise _unknown_function(formula, node)
    given = len(node.arguments)
    too_many = function.most is not None and given > function.most
    for argument in node.arguments[1:]:
        if argument.start in commas and (too_many or _follows_decimal_comma(formula, node, argument)):
            raise _decimal_comma(commas[argument.start])
    if too_many or given < function.least:
        template = Message(
            "In the formula, {place} has {given:d} {given:argument|arguments}, but {name} needs {arity}. "
            "Write it as {usage}. {help}"
        )
        values = {"name": node.name, "arity": function.arity, "usage": function.usage, "help": function.help}
        place = Place(formula, node.start, node.end)
        raise place.mistake("formula_argument_count", template, given=given, **values)


def _unknown_function(formula: str, node: Node) -> FormulaMistake:
    if close := nearest_name(node.name, FUNCTIONS):
        advice = Message("Did you mean {function}?", function=close)
    else:
        advice = Message("The functions are {functions}.", functions=", ".join(sorted(FUNCTIONS)))
    start = len(formula) - len(formula[node.start :].lstrip("( \t\r\n"))
    place = Place(formula, start, start + len(node.name))
    template = Message("In the formula, {place} is not a known function. {advice}")
    return place.mistake("formula_unknown_function", template, advice=advice)


def _bare_word(formula: str, start: int, end: int) -> FormulaMistake:
    word = formula[start:end].strip("() ")
    advice = Message('Write [{word:.40t}] for a column, or "{word:.40t}" for text.', word=word)
    if function := FUNCTIONS.get(word.upper()):
        advice = Message.join([advice, Message("For the function, write {usage}.", usage=function.usage)])
    template = Message("In the formula, {place} needs square brackets or quotes. {advice}")
    return Place(formula, start, end).mistake("formula_bare_word", template, advice=advice)


def _commas_between_digits(formula: str, tokens: list[Any]) -> dict[int, Place]:
    """Return the place of everything like `1,5`, by the position after its comma."""
    return {
        after.start_pos: Place(formula, before.start_pos, after.end_pos)
        for before, comma, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if comma == ","
        and before.type == after.type == "NUMBER"
        and before.isdigit()
        and before.end_pos + 1 == after.start_pos
    }


def _follows_decimal_comma(formula: str, call: Node, argument: Node) -> bool:
    """Guess whether the comma before an argument is a decimal one, where any number of arguments is valid."""
    if call.calls("AND", "OR"):
        return isinstance(argument.value, Decimal) and call.arguments[0].kind != "literal"
    return call.calls("MIN", "MAX") and any(formula[other.start - 1] == " " for other in call.arguments[1:])


def _decimal_comma(place: Place) -> FormulaMistake:
    template = Message(
        "In the formula, {place} has a comma inside a number. Use a decimal point and no thousands "
        "separator. To separate two arguments, put a space after the comma."
    )
    return place.mistake("formula_decimal_comma", template)
