"""A mistake in a formula, with its place."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

from ..messages import Refusal, UnknownColumns, quoted, shortened
from .nodes import Node


class FormulaMistake(Refusal):
    """`formula[start:end]` is the part to underline."""

    def __init__(self, *args: object, start: int = 0, end: int = 0, flag: str = "") -> None:
        Refusal.__init__(self, *args, flag=flag)
        self.start, self.end = start, end


class UnknownFormulaColumns(FormulaMistake, UnknownColumns):
    def __init__(self, *args: object, start: int = 0, end: int = 0, names: Sequence[str] = ()) -> None:
        super().__init__(*args, start=start, end=end)
        self.names = tuple(names)


def place(formula: str, start: int, end: int) -> str:
    """For a sentence: `'[age]' at character 4`."""
    return f"'{shortened(formula[start:end], 40)}' at character {start + 1:,}"


def mistake_at(formula: str, start: int, end: int, rest: str) -> FormulaMistake:
    """`rest` ends the sentence that the part begins, and adds the remedy."""
    return FormulaMistake(f"In the formula, {place(formula, start, end)} {rest}", start=start, end=end)


def nearest_name(name: str, known: Iterable[str]) -> str | None:
    by_case = {other.casefold(): other for other in known}
    return next((by_case[match] for match in get_close_matches(name.casefold(), by_case, n=1)), None)


def require_named_columns(tree: Node, present: Collection[str]) -> None:
    absent = [node for node in tree.walk() if node.kind == "column" and node.name not in present]
    if not absent:
        return
    first, names = absent[0], list(dict.fromkeys(node.name for node in absent))
    if close := nearest_name(first.name, present):
        advice = f"Did you mean {quoted([close])}?"
    else:
        advice = f"Choose among {quoted(present, most=12)}." if present else "Add it, or change the formula."
    others = f" The table also lacks {quoted(names[1:])}." if names[1:] else ""
    raise UnknownFormulaColumns(
        f"The table has no column {quoted(names[:1])}, which the formula names at character "
        f"{first.start + 1:,}. {advice}{others}",
        start=first.start,
        end=first.end,
        names=names,
    )
