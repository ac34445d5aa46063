"""Implements `check_method`, with which a plugin's author tests a method against the contract.

Each kind of method has test cases, which run it on small tables and check the rules for that kind.
"""

import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..batches.batch import Batch, Column, Kind, Role
from ..messages import Refusal, place_of
from ..numerics.arrays import MISSING_CODE, Floats, Ints, read_only
from ..numerics.cell_text import as_text
from ..numerics.levels import Levels
from ..numerics.progress import Cancelled
from .array_checks import MalformedResult
from .context import Context
from .declaration import checked_declaration, subject_of
from .file_format import FileFormat, LabelledTable, checked_format, checked_sheets, checked_table
from .method import Method, State, checked_state
from .model import Model, TrainedModel
from .normaliser import Normaliser, checked_values
from .preparer import Edit, Preparer, checked_edit, layout_of
from .resampler import CheckedChange, Resampler, checked_change
from .rows import CheckedRows, Rows

_Cases = dict[str, Callable[[], object]]
"""Each test case is listed under a description of its table."""
_Table = Mapping[str, pa.Array]

_REPEATABLE = "repeatable: one seed gave two results; draw only from context.rng"
_ROW_BY_ROW = "row by row: a row's result depends on the other rows; learn in fit, and keep it in the state"
_SAME_COLUMNS = "same columns: they depend on the rows; learn them in fit, and keep them in the state"
_NORMALISER_COLUMNS = ("x", "y", "z")
_PREPARER_ROWS = 60
_ALL_ROWS = read_only(np.arange(_PREPARER_ROWS))
_PREPARER_SCHEMA: dict[str, tuple[Kind, Role]] = {
    "id": ("text", "carried"),
    "day": ("date", "carried"),
    "x": ("number", "feature"),
    "y": ("number", "feature"),
    "z": ("integer", "feature"),
    "colour": ("category", "feature"),
    "flag": ("category", "feature"),
    "label": ("category", "target"),
}
_FORMAT_TABLES = {
    "numbers and labels": {"age": [25, 40, 31], "fee": [0.1, -2.5, 1 / 3], "town": ["a", "b", "a"]},
    "gaps": {"age": [25, None, 31], "fee": [None, 1.5, 2.5], "town": ["a", "b", None]},
    "awkward text": {"x": [0.5, 1.5, 2.5], "text": ["Şişli", 'a, "b"; c', "d|e'f"]},
}


class _BrokenRule(Exception):
    """A method broke a rule. The text has the form 'rule: what happened'."""


def check_method(method: Method, *examples: Path) -> None:
    """Run a method, with its options set, on small ordinary and awkward tables.

    A file format also reads the `examples`, whole and cut short.
    Raise AssertionError with every broken rule. Refusing a table is no fault, but refusing all of them is.
    """
    cases_by_base: dict[type[Method], Callable[[Any], _Cases]] = {
        Model: _model_cases,
        Normaliser: _normaliser_cases,
        Preparer: _preparer_cases,
        Resampler: _resampler_cases,
        FileFormat: partial(_format_cases, examples=examples),
    }
    base = next((base for base in cases_by_base if isinstance(method, base)), None)
    if base is None:
        raise TypeError("Give check_method a method with its options set, such as check_method(MyMethod()).")
    try:
        checked_format(type(method)) if base is FileFormat else checked_declaration(type(method), base)
    except TypeError as fault:
        faults = [f"declaration: {fault}"]
    else:
        faults = _run_cases(cases_by_base[base](method))
    if faults:
        raise AssertionError("\n- ".join([f"{type(method).__name__} breaks the plugin contract:", *faults]))


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise _BrokenRule(fault)


def _run_cases(cases: _Cases) -> list[str]:
    """Return the faults that the cases show. Each is reported once, with the first table that showed it."""
    faults: dict[str, str] = {}
    refusals = []
    for table, case in cases.items():
        try:
            with np.errstate(all="ignore"):  # The engine ignores these too, and checks the results.
                case()
        except Refusal as refusal:
            refusals.append(str(refusal))
            if not str(refusal):
                faults.setdefault("refusal: it gives the analyst no advice", table)
        except _BrokenRule as fault:
            faults.setdefault(str(fault), table)
        except MalformedResult as fault:
            faults.setdefault(f"malformed result: {fault}{place_of(fault)}", table)
        except (Exception, SystemExit) as fault:
            rule = "input untouched" if "read-only" in str(fault) else "failure"
            faults.setdefault(f"{rule}: {fault!r}{place_of(fault)}", table)
    if len(refusals) == len(cases):
        return [f"refusal: it refused every table, so nothing could be checked ({refusals[0]})"]
    return [f"{fault} (on a table with {table})" for fault, table in faults.items()]


def _arrays_equal(arrays: Sequence[NDArray[Any]], others: Sequence[NDArray[Any]]) -> bool:
    return len(arrays) == len(others) and all(map(partial(np.array_equal, equal_nan=True), arrays, others))


def _check_cancel(work: Callable[[Context], object]) -> None:
    calls: list[float] = []
    work(Context(progress=calls.append))
    _require(calls, "cancel: it never calls context.progress, so the analyst cannot stop it")
    for allowed in {0, len(calls) - 1}:
        with suppress(Cancelled):
            work(Context(progress=partial(_cancel_after, iter(range(allowed)))))
            raise _BrokenRule("cancel: it goes on after context.progress has raised")


def _cancel_after(allowed_calls: Iterator[int], _share: float) -> None:
    if next(allowed_calls, None) is None:
        raise Cancelled


def _resampler_cases(method: Resampler) -> _Cases:
    """Return a resampler's test cases, on only such tables as the engine would give it."""
    plain = _resampler_table([40, 12])
    tables = {
        "two classes": _resampler_table([60, 15]),
        "three classes": _resampler_table([40, 15, 8]),
        "classes of one and two rows": _resampler_table([20, 2, 1]),
        "a class with no rows": _resampler_table([30, 0, 10]),
        "one class": _resampler_table([20]),
        "a constant column": replace(plain, numbers=_with_cells(plain.numbers, np.s_[:, 0], 0.1)),
        "identical rows": replace(plain, numbers=_with_cells(plain.numbers, np.s_[:], 3.0)),
    }
    if method.handles_gaps:
        tables["missing values"] = replace(plain, numbers=_with_cells(plain.numbers, np.s_[::3, 1:], np.nan))
        tables["an empty column"] = replace(plain, numbers=_with_cells(plain.numbers, np.s_[:, 0], np.nan))
    if method.handles_categories:
        tables["numbers and categories"] = _resampler_table([40, 12], categories=2)
        tables["only categories"] = _resampler_table([40, 12], numbers=0, categories=2)
    check = partial(_check_resampler, method)
    return {name: partial(check, rows, cancel=name == "two classes") for name, rows in tables.items()}


def _resampler_table(sizes: Sequence[int], numbers: int = 3, categories: int = 0) -> Rows:
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(np.arange(len(sizes), dtype=np.int32), sizes))
    values = (rng.normal(size=(len(labels), numbers)) + labels[:, None]) * 10.0 ** np.arange(numbers)
    whole = np.arange(numbers) == 2
    return Rows(
        numbers=np.asfortranarray(np.where(whole, np.rint(values), values)),
        categories=rng.integers(MISSING_CODE, 3, (len(labels), categories), np.int32),
        labels=labels,
        number_names=tuple("xyz"[:numbers]),
        category_names=("colour", "shape")[:categories],
        class_names=tuple("ABC"[: len(sizes)]),
        whole=whole,
    )


def _with_cells(values: Floats, where: Any, value: float) -> Floats:
    changed = np.array(values)
    changed[where] = value
    return changed


def _check_resampler(method: Resampler, rows: Rows, cancel: bool) -> None:
    given = (rows.numbers, rows.categories, rows.labels)
    before = [array.copy() for array in given]
    change = checked_change(method.resample(rows, Context()), rows)
    _require(_arrays_equal(given, before), "input untouched: it changed the rows that it was given")
    again = checked_change(method.resample(rows, Context()), rows)
    _require(_arrays_equal(_change_arrays(change), _change_arrays(again)), _REPEATABLE)
    for batch in change.added:
        if (np.isnan(batch.numbers).any(axis=0) & ~np.isnan(rows.numbers).any(axis=0)).any():
            raise _BrokenRule("possible rows: new rows have gaps in a column that had none")
        _check_parents(batch, rows)
    if cancel:
        _check_cancel(partial(method.resample, rows))


def _change_arrays(change: CheckedChange) -> list[NDArray[Any]]:
    made = [(batch.numbers, batch.categories, batch.labels, batch.parents) for batch in change.added]
    return [change.dropped, *(array for arrays in made for array in arrays)]


def _check_parents(batch: CheckedRows, rows: Rows) -> None:
    parents, partners = batch.parents.T
    _require(
        ((parents == MISSING_CODE) | (rows.labels[parents] == batch.labels)).all(),
        "valid parents: a new row's first parent is of another class; "
        "parents are positions in all the rows, not within one class",
    )
    if batch.region is None:
        return
    _require(
        (batch.parents != MISSING_CODE).all(), "valid parents: a `region` needs two parents for each row"
    )
    starts = rows.numbers[parents]
    ends = rows.numbers[partners]
    slack = 1e-9 * (np.abs(starts) + np.abs(ends)) + 0.5 * rows.whole
    # Find the step lengths that fit each cell. Missing values, and equal parents, allow any.
    shares = np.sort([(batch.numbers + side * slack - starts) / (ends - starts) for side in (-1, 1)], axis=0)
    least = np.fmax(shares[0], 0)
    most = np.fmin(shares[1], 1)
    if batch.region == "segment":
        least = least.max(axis=1, initial=0)
        most = most.min(axis=1, initial=1)
    _require((least <= most).all(), f"valid parents: a new row lies outside its parents' {batch.region}")


def _normaliser_cases(method: Normaliser) -> _Cases:
    rng = np.random.default_rng(0)
    labels = read_only(rng.integers(MISSING_CODE, 3, 60))
    # Values are positive, so that even a method built on logarithms need not lose one.
    plain = rng.lognormal(labels[:, None] / 2, 0.5, (len(labels), 3)) * [1, 10, 1000]
    check = partial(_check_normaliser, method)
    return {
        "positive values": partial(check, plain, labels, cancel=True),
        "no target": partial(check, plain, None),
        "zeros and negative values": partial(check, np.rint(plain) - [2, 12, 1200], labels, may_lose=True),
        "a constant column": partial(check, _with_cells(plain, np.s_[:, 0], 0.1), labels),
        "an empty column": partial(check, _with_cells(plain, np.s_[:, 0], np.nan), labels),
        "missing values": partial(check, _with_cells(plain, np.s_[::4, 1:], np.nan), labels),
        "an infinite value": partial(check, _with_cells(plain, np.s_[5, 1], np.inf), labels),
        "one row": partial(check, plain[:1], labels[:1]),
    }


def _check_normaliser(
    method: Normaliser, values: Floats, labels: Ints | None, may_lose: bool = False, cancel: bool = False
) -> None:
    values = read_only(np.asfortranarray(values))
    finite = read_only(np.where(np.isinf(values), np.nan, values))

    def fit_and_transform(context: Context) -> tuple[State, Floats]:
        context = replace(context, columns=_NORMALISER_COLUMNS)
        state = checked_state(method.fit(finite, labels, context), method.state_type())
        return state, checked_values(method.transform(values, state, context), values, method)

    given = [values, finite] if labels is None else [values, finite, labels]
    before = [array.copy() for array in given]
    state, result = fit_and_transform(Context())
    _require(_arrays_equal(given, before), "input untouched: it changed the values that it was given")
    state_again, result_again = fit_and_transform(Context())
    _require(state.model_dump_json() == state_again.model_dump_json(), _REPEATABLE)
    _require(_arrays_equal([result], [result_again]), _REPEATABLE)
    all_kept = np.isfinite(result[np.isfinite(values)]).all()
    _require(may_lose or all_kept, "values kept: positive, finite values became missing or infinite")
    for part in (np.s_[:1], np.s_[-1:], np.s_[::-3]):
        answer = method.transform(values[part], state, Context(columns=_NORMALISER_COLUMNS))
        answer = checked_values(answer, values[part], method)
        _require(np.allclose(answer, result[part], rtol=1e-9, atol=1e-12, equal_nan=True), _ROW_BY_ROW)
    _check_inverse(method, state, values, result)
    if cancel:
        _check_cancel(fit_and_transform)


def _check_inverse(method: Normaliser, state: State, values: Floats, result: Floats) -> None:
    if not method.has_inverse():
        _require(not method.inverse_is_exact(), "inverse: it is said to be exact, but there is none")
        return
    answer = method.inverse(read_only(result), state, Context(columns=_NORMALISER_COLUMNS))
    back = checked_values(answer, result, method)
    kept = np.isfinite(values) & np.isfinite(result)
    if method.inverse_is_exact() and not np.allclose(back[kept], values[kept], rtol=1e-7, atol=1e-9):
        raise _BrokenRule("inverse: it is said to be exact, but does not give the values back")


def _preparer_cases(method: Preparer) -> _Cases:
    rng = np.random.default_rng(0)
    plain = {
        "id": pa.array([f"row {row}" for row in _ALL_ROWS]),
        "day": pa.array(np.datetime64("2020-01-01") + rng.integers(0, 900, _PREPARER_ROWS)),
        "x": pa.array(rng.normal(size=_PREPARER_ROWS)),
        "y": pa.array(rng.lognormal(3, 1, _PREPARER_ROWS)),
        "z": pa.array(rng.integers(-5, 50, _PREPARER_ROWS)),
        "colour": pa.array(rng.choice(["red", "green", "blue"], _PREPARER_ROWS).tolist()),
        "flag": pa.array(rng.integers(0, 2, _PREPARER_ROWS)),
        "label": pa.array(rng.choice(["A", "B"], _PREPARER_ROWS, p=[0.75, 0.25]).tolist()),
    }
    incomplete = {
        name: values.take(pa.array(_ALL_ROWS, mask=position == _ALL_ROWS % 9))
        for position, (name, values) in enumerate(plain.items())
    }
    unseen = plain | {"colour": pa.array(["pink", "red"] * (_PREPARER_ROWS // 2))}
    constant = plain | {"x": pa.array([0.1] * _PREPARER_ROWS), "colour": pa.array(["red"] * _PREPARER_ROWS)}
    empty = plain | {name: pa.nulls(_PREPARER_ROWS, plain[name].type) for name in ("x", "colour")}
    check = partial(_check_preparer, method)
    return {
        "ordinary values": partial(check, plain, plain),
        "missing values": partial(check, incomplete, incomplete),
        "gaps that it did not learn from": partial(check, plain, incomplete),
        "a label that it did not learn from": partial(check, plain, unseen),
        "constant columns": partial(check, constant, plain),
        "empty columns": partial(check, empty, incomplete),
    }


def _check_preparer(method: Preparer, training: _Table, other: _Table) -> None:
    columns = list(_batch_columns(training, _ALL_ROWS).values())
    picked = method.default_columns(columns) if method.picks_columns else []
    each_column = [[column.name] for column in columns if column.role != "target" or method.takes_target]
    choices = each_column if method.picks_columns and not picked else [picked]
    refusals = []
    for choice in choices:
        try:
            _check_preparer_on(method, training, other, choice)
        except Refusal as refusal:
            refusals.append(refusal)
    if len(refusals) == len(choices):
        raise refusals[0]


def _check_preparer_on(method: Preparer, training: _Table, other: _Table, picked: Sequence[str]) -> None:
    context = partial(Context, columns=tuple(picked), _tables=_other_tables(method, training))
    reads = [*picked, *method.also_reads(list(_batch_columns(training, _ALL_ROWS).values()))]

    classes = Levels.of(training["label"])

    def batch(table: _Table, rows: Ints, labels: Ints | None = None) -> Batch:
        given = {name: column for name, column in _batch_columns(table, rows).items() if name in reads}
        return Batch(
            len(rows), tuple(given[name] for name in picked), given, labels, class_names=classes.names
        )

    def fit() -> State:
        rows = batch(training, _ALL_ROWS, classes.codes)
        method.check(rows, context())
        if type(method).fit is Preparer.fit:
            columns = list(_batch_columns(training, _ALL_ROWS[:0]).values())
            return checked_state(method.lay_out(columns, context()), method.learns)
        return checked_state(method.fit(rows, context()), method.learns)

    def transform(rows: Ints, state: State) -> Edit:
        given = batch(other, rows)
        return checked_edit(method.transform(given, state, context()), given, method.removes_rows)

    state = fit()
    _require(str(method.sentence("x and y", "3 rows")).strip(), "sentence: it is empty")
    _require(state.model_dump_json() == fit().model_dump_json(), _REPEATABLE)
    whole = transform(_ALL_ROWS, state)
    for rows in (_ALL_ROWS[:0], _ALL_ROWS[:1], _ALL_ROWS[-1:], _ALL_ROWS[::-3]):
        part = transform(rows, state)
        _require(layout_of(part) == layout_of(whole), _SAME_COLUMNS)
        is_same = _edit_values(part, np.arange(len(rows))) == _edit_values(whole, rows)
        _require(is_same or method.reads_all_rows, _ROW_BY_ROW)
    if method.is_cross_fitted():
        for rows in (_ALL_ROWS[::2], _ALL_ROWS[:1]):
            learned = method.fit_fold(batch(training, rows, classes.codes[rows]), state, context())
            part = transform(_ALL_ROWS, checked_state(learned, method.learns))
            _require(layout_of(part) == layout_of(whole), "same columns: `fit_fold` changes them")


def _other_tables(method: Preparer, training: _Table) -> dict[str, Callable[[], Batch]]:
    """Give each table that the method names two thirds of the training rows, without the target."""
    rows = _ALL_ROWS[_ALL_ROWS % 3 > 0]
    columns = {name: column for name, column in _batch_columns(training, rows).items() if name != "label"}
    batch = Batch(len(rows), tuple(columns.values()), columns)
    options = [name for name, field in type(method).model_fields.items() if subject_of(field) == "tables"]
    return {getattr(method, name): lambda: batch for name in options if getattr(method, name)}


def _batch_columns(table: _Table, rows: Ints) -> dict[str, Column]:
    return {name: Column(name, *_PREPARER_SCHEMA[name], partial(table[name].take, rows)) for name in table}


def _edit_values(edit: Edit, rows: Ints) -> list[Any]:
    if edit.remove is not None:
        return edit.remove[rows].tolist()
    cells = [cell for column in edit.add for cell in column.values.take(rows).to_pylist()]
    return [f"{cell:.9g}" if isinstance(cell, float) else cell for cell in cells]


def _model_cases(method: Model) -> _Cases:
    tables = {"two classes": (60, 15), "three classes": (40, 20, 10), "tiny classes": (2, 1)}
    return {name: partial(_check_model, method, sizes) for name, sizes in tables.items()}


def _check_model(model: Model, sizes: tuple[int, ...]) -> None:
    labels = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(size=(len(labels), 3))
    features = np.column_stack([noise + labels[:, None], np.zeros(len(labels))])
    kept = features.copy()

    def answers(weighted: bool) -> Floats:
        with warnings.catch_warnings(action="ignore"):  # The engine ignores them too.
            trained = TrainedModel(model, features, labels, len(sizes), 0, weighted)
            is_stored = trained.stored(features) is not None
            _require(is_stored == model.can_be_stored(), "stored: it defines `stored`, but that returns None")
            return trained.probabilities(features)

    first = [answers(weighted=False), answers(weighted=True)]
    _require(_arrays_equal([features], [kept]), "input untouched: it changed the features that it was given")
    _require(_arrays_equal(first[:1], [answers(weighted=False)]), "repeatable: one seed gave two results")


def _format_cases(method: FileFormat, examples: Iterable[Path]) -> _Cases:
    paths = map(Path, examples)
    cases: _Cases = {f"the name {path.name}": partial(_check_reading, method, path) for path in paths}
    if method.writes():
        cases |= {name: partial(_check_round_trip, method, table) for name, table in _FORMAT_TABLES.items()}
    return cases or {"nothing in it": partial(_check_reads_or_refuses, method, b"")}


def _check_round_trip(method: FileFormat, columns: object) -> None:
    table = pa.table(columns)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"table.{method.extensions[0]}")
        method.write(LabelledTable(table), path, Context())
        _require(path.is_file(), "written: it left no file at the path")
        if method.reads():
            found = _check_reading(method, path)
            written = _comparable_cells(table)
            _require(found == written, f"round trip: it wrote {written}, and read {found}")


def _check_reading(method: FileFormat, path: Path) -> dict[str, list[object]]:
    data = path.read_bytes()
    found = _comparable_cells(_first_sheet(method, path))
    _require(path.read_bytes() == data, "input untouched: it changed the file that it read")
    for length in (0, len(data) // 2):
        _check_reads_or_refuses(method, data[:length])
    return found


def _check_reads_or_refuses(method: FileFormat, data: bytes) -> None:
    with tempfile.TemporaryDirectory() as folder, suppress(Refusal):
        (path := Path(folder, f"damaged.{method.extensions[0]}")).write_bytes(data)
        _first_sheet(method, path)


def _first_sheet(method: FileFormat, path: Path) -> pa.Table:
    sheets = checked_sheets(method.sheets(path, Context()))
    name = next((sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.cells == 0)), None)
    return checked_table(method.read(path, Context(sheet=name))).table


def _comparable_cells(table: pa.Table) -> dict[str, list[object]]:
    """Return the cells as Balancer would take them: empty text is missing, and text may spell a number."""

    def value(cell: str | None) -> object:
        try:
            return float(cell) if cell else None
        except ValueError:
            return cell

    texts = {name: as_text(table[name].combine_chunks()) for name in table.column_names}
    return {name: list(map(value, cells.to_pylist())) for name, cells in texts.items()}
