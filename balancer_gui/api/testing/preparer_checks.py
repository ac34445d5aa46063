"""The kit's tables and rules for preparers."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ...batches.batch import Batch, Column, Kind, Role
from ...messages import Refusal
from ...numerics.arrays import Ints
from ...numerics.levels import Levels
from ..context import Context
from ..method import State, checked_state
from ..preparing.edit import Edit, checked_edit, layout_of
from ..preparing.preparer import Preparer
from .rules import require, trials_for

_ROWS = 60
_SCHEMA: dict[str, tuple[Kind, Role]] = {
    "id": ("text", "carried"),
    "day": ("date", "carried"),
    "x": ("number", "feature"),
    "y": ("number", "feature"),
    "z": ("integer", "feature"),
    "colour": ("category", "feature"),
    "flag": ("category", "feature"),
    "label": ("category", "target"),
}


@trials_for.register
def _(method: Preparer) -> dict[str, Callable[[], None]]:
    rng = np.random.default_rng(0)
    plain = {
        "id": pa.array([f"row {n}" for n in range(_ROWS)]),
        "day": pa.array(np.datetime64("2020-01-01") + rng.integers(0, 900, _ROWS)),
        "x": pa.array(rng.normal(size=_ROWS)),
        "y": pa.array(rng.lognormal(3, 1, _ROWS)),
        "z": pa.array(rng.integers(-5, 50, _ROWS)),
        "colour": pa.array(rng.choice(["red", "green", "blue"], _ROWS).tolist()),
        "flag": pa.array(rng.integers(0, 2, _ROWS)),
        "label": pa.array(rng.choice(["A", "B"], _ROWS, p=[0.75, 0.25]).tolist()),
    }
    gappy = {
        name: values.take(pa.array(np.arange(_ROWS), mask=np.arange(_ROWS) % 9 == position))
        for position, (name, values) in enumerate(plain.items())
    }
    unseen = plain | {"colour": pa.array(["pink", "red"] * (_ROWS // 2))}
    constant = plain | {"x": pa.array([0.1] * _ROWS), "colour": pa.array(["red"] * _ROWS)}
    empty = plain | {name: pa.nulls(_ROWS, plain[name].type) for name in ("x", "colour")}
    check = partial(_check, method)
    return {
        "ordinary values": partial(check, plain, plain),
        "missing values": partial(check, gappy, gappy),
        "gaps that it did not learn from": partial(check, plain, gappy),
        "a label that it did not learn from": partial(check, plain, unseen),
        "constant columns": partial(check, constant, plain),
        "empty columns": partial(check, empty, gappy),
    }


def _check(method: Preparer, training: Mapping[str, pa.Array], other: Mapping[str, pa.Array]) -> None:
    everything = np.arange(_ROWS)
    columns = list(_columns(training, everything).values())
    picked = method.default_columns(columns) if method.picks_columns else []
    if not method.picks_columns or picked:
        _check_on(method, training, other, picked)
        return
    refusals = []
    features = [name for name, (_, role) in _SCHEMA.items() if role != "target" or method.takes_target]
    for name in features:
        try:
            _check_on(method, training, other, [name])
        except Refusal as refusal:
            refusals.append(refusal)
    if len(refusals) == len(features):
        raise refusals[0]


def _check_on(
    method: Preparer, training: Mapping[str, pa.Array], other: Mapping[str, pa.Array], picked: Sequence[str]
) -> None:
    everything, context = np.arange(_ROWS), partial(Context, columns=tuple(picked))
    reads = [*picked, *method.also_reads(list(_columns(training, everything).values()))]

    def batch(table: Mapping[str, pa.Array], rows: Ints, labels: Ints | None = None) -> Batch:
        given = {name: column for name, column in _columns(table, rows).items() if name in reads}
        return Batch(len(rows), tuple(given[name] for name in picked), given, labels)

    def fit() -> State:
        rows = batch(training, everything, Levels.of(training["label"]).codes)
        method.check(rows, context())
        return checked_state(method.fit(rows, context()), method.learns)

    def transform(rows: Ints) -> Edit:
        given = batch(other, rows)
        return checked_edit(method.transform(given, state, context()), given, method.removes_rows)

    state = fit()
    require(str(method.sentence("x and y", "3 rows")).strip(), "sentence: it is empty")
    require(
        state.model_dump_json() == fit().model_dump_json(),
        "repeatable: one seed gave two results; draw only from context.rng",
    )
    whole = transform(everything)
    for rows in (everything[:0], everything[:1], everything[-1:], everything[::-3]):
        part = transform(rows)
        require(
            layout_of(part) == layout_of(whole),
            "same columns: they depend on the rows; learn them in fit, and keep them in the state",
        )
        require(
            _values(part, np.arange(len(rows))) == _values(whole, rows),
            "row by row: a row's result depends on the other rows; learn in fit, and keep it in the state",
        )


def _columns(table: Mapping[str, pa.Array], rows: Ints) -> dict[str, Column]:
    return {name: Column(name, *_SCHEMA[name], partial(table[name].take, rows)) for name in table}


def _values(edit: Edit, rows: Ints) -> list[Any]:
    if edit.remove is not None:
        return edit.remove[rows].tolist()
    cells = [cell for column in edit.add for cell in column.values.take(rows).to_pylist()]
    return [f"{cell:.9g}" if isinstance(cell, float) else cell for cell in cells]
