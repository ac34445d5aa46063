"""IF, AND, OR, NOT and ISBLANK: the functions that can give an answer in spite of a gap."""

from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ..calls import Call, iso_moment
from ..operands import Operand, Sort, any_gap, as_array, chosen_dates, flag_operand, without_empty_text


def all_of(call: Call) -> Operand:
    flags = [call.flag(at) for at in range(len(call))]
    holds = reduce(np.logical_and, (flag.data for flag in flags))
    possible = reduce(np.logical_and, (flag.data | flag.gaps for flag in flags))
    return Operand("flag", holds, possible & ~holds)


def any_of(call: Call) -> Operand:
    flags = [call.flag(at) for at in range(len(call))]
    holds = reduce(np.logical_or, (flag.data for flag in flags))
    return Operand("flag", holds, any_gap(*flags) & ~holds)


def opposite(call: Call) -> Operand:
    flag = call.flag(0)
    return flag_operand(~flag.data, flag.gaps)


def is_blank(call: Call, at: int = 0) -> Operand:
    operand = call.operands[at]
    if operand.sort == "text":
        operand = Operand("text", without_empty_text(operand.data))
    return Operand("flag", operand.gaps)


def choose(call: Call) -> Operand:
    condition, sort = call.flag(0), _common_sort(call)
    yes, no = _branch(call, 1, sort), _branch(call, 2, sort)
    if sort == "text":
        return Operand("text", _chosen_text(condition, yes, no))
    if sort == "number" and not (yes.whole and no.whole):
        chosen = np.where(condition.data, yes.floats, no.floats)
        return Operand(sort, np.where(condition.gaps, np.nan, chosen) if condition.gaps.any() else chosen)
    gaps = condition.gaps | (condition.data & yes.gaps) | (~condition.data & no.gaps)
    if sort == "flag":
        return flag_operand(np.where(condition.data, yes.data, no.data), gaps)
    if sort == "date":
        return chosen_dates(condition.data, yes, no, gaps)
    return Operand(sort, np.where(condition.data, yes.integers, no.integers), gaps)


def _common_sort(call: Call) -> Sort:
    """A column has one type. Empty text goes with any, as a gap."""
    branches = [at for at in range(1, len(call)) if not call.is_empty_text(at)]
    sorts = {call.operands[at].sort for at in branches}
    if "date" in sorts:
        others = [at for at in branches if call.operands[at].sort == "text"]
        is_text = len(call) == 2 or any(iso_moment(call.nodes[at]) is None for at in others)
        return "text" if is_text else "date"
    if sorts == {"label"}:
        labels = [call.operands[at].data for at in branches]
        return "number" if all(arrow.is_numeric(values) for values in labels) else "text"
    if "text" in sorts or not sorts:
        return "text"
    return "flag" if sorts == {"flag"} else "number"


def _branch(call: Call, at: int, sort: Sort) -> Operand:
    if at == len(call):
        return Operand(sort, pa.array(["FALSE"], arrow.TEXT) if sort == "text" else np.zeros(1, bool))
    if sort == "text":
        return call.text(at)
    if call.is_empty_text(at):
        return Operand(sort, np.zeros(1, bool), np.ones(1, bool))
    if sort == "date":
        return call.date(at)
    return call.number(at, "To get text from IF, put its other value in quotes.")


def _chosen_text(condition: Operand, yes: Operand, no: Operand) -> pa.Array:
    flags = condition.to_arrow()
    return as_array(pc.if_else(flags[0] if len(flags) == 1 else flags, yes.for_arrow, no.for_arrow))
