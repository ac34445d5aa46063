"""The kit's tables and rules for normalisers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...numerics.arrays import NONE, Floats, Ints, read_only
from ..context import Context
from ..method import State, checked_state
from ..normalising.normaliser import Normaliser
from ..normalising.value_checks import checked_values
from .rules import check_cancel, require, same, trials_for

_COLUMNS = ("x", "y", "z")


@trials_for.register
def _(method: Normaliser) -> dict[str, Callable[[], None]]:
    rng = np.random.default_rng(0)
    labels = read_only(rng.integers(NONE, 3, 60))
    # Positive, so that even a method built on logarithms has no reason to lose a value.
    plain = rng.lognormal(labels[:, None] / 2, 0.5, (len(labels), 3)) * [1, 10, 1000]

    def with_cells(where: Any, value: float) -> Floats:
        values = plain.copy()
        values[where] = value
        return values

    check = partial(_check, method)
    return {
        "positive values": partial(check, plain, labels, cancel=True),
        "no target": partial(check, plain, None),
        "zeros and negative values": partial(check, np.rint(plain) - [2, 12, 1200], labels, may_lose=True),
        "a constant column": partial(check, with_cells(np.s_[:, 0], 0.1), labels),
        "an empty column": partial(check, with_cells(np.s_[:, 0], np.nan), labels),
        "missing values": partial(check, with_cells(np.s_[::4, 1:], np.nan), labels),
        "an infinite value": partial(check, with_cells(np.s_[5, 1], np.inf), labels),
        "one row": partial(check, plain[:1], labels[:1]),
    }


def _check(
    method: Normaliser, values: Floats, labels: Ints | None, may_lose: bool = False, cancel: bool = False
) -> None:
    values = read_only(np.asfortranarray(values))
    finite = read_only(np.where(np.isinf(values), np.nan, values))

    def fit_and_transform(context: Context) -> tuple[State, Floats]:
        context = replace(context, columns=_COLUMNS)
        state = checked_state(method.fit(finite, labels, context), method.state_type())
        return state, checked_values(method.transform(values, state, context), values, method)

    given = [values, finite] if labels is None else [values, finite, labels]
    before = [array.copy() for array in given]
    state, result = fit_and_transform(Context())
    require(same(given, before), "input untouched: it changed the values that it was given")
    state_again, result_again = fit_and_transform(Context())
    require(
        state.model_dump_json() == state_again.model_dump_json() and same([result], [result_again]),
        "repeatable: one seed gave two results; draw only from context.rng",
    )
    require(
        may_lose or np.isfinite(result[np.isfinite(values)]).all(),
        "values kept: positive, finite values became missing or infinite",
    )
    _check_rows_are_independent(method, state, values, result)
    _check_inverse(method, state, values, result)
    if cancel:
        check_cancel(fit_and_transform)


def _check_rows_are_independent(method: Normaliser, state: State, values: Floats, result: Floats) -> None:
    for part in (np.s_[:1], np.s_[-1:], np.s_[::-3]):
        answer = method.transform(values[part], state, Context(columns=_COLUMNS))
        require(
            np.allclose(checked_values(answer, values[part], method), result[part], 1e-9, 1e-12, True),
            "row by row: a row's result depends on the other rows; learn in fit, and keep it in the state",
        )


def _check_inverse(method: Normaliser, state: State, values: Floats, result: Floats) -> None:
    if not method.has_inverse():
        require(not method.inverse_is_exact(), "inverse: it is said to be exact, but there is none")
        return
    back = checked_values(method.inverse(read_only(result), state, Context(columns=_COLUMNS)), result, method)
    kept = np.isfinite(values) & np.isfinite(result)
    require(
        not method.inverse_is_exact() or np.allclose(back[kept], values[kept], rtol=1e-7, atol=1e-9),
        "inverse: it is said to be exact, but does not give the values back",
    )
