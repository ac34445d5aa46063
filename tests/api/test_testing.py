"""`check_method` passes a sound method, and names the rule that a broken one breaks."""

import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pytest

from balancer_gui.api import (
    Change,
    Edit,
    NewColumn,
    NewRows,
    Normaliser,
    Preparer,
    Refusal,
    Resampler,
    State,
    check_method,
)


class Midpoints(Resampler):
    id = "midpoints"
    title = "Midpoints"
    handles_gaps = True

    def resample(self, rows, context):
        context.progress(0)
        return Change(added=[self.made(rows, context.rng)])

    def made(self, rows, rng):
        parents = rng.choice(rows.members(rows.labels[0]), (9, 2))
        numbers = rows.numbers[parents].mean(axis=1)
        return NewRows(numbers=numbers, labels=rows.labels[parents[:, 0]], parents=parents, region="segment")


class Means(State):
    means: Any


class Centre(Normaliser):
    id = "centre"
    title = "Centre"
    learns = Means

    def fit(self, values, labels, context):
        context.progress(0)
        return Means(means=(np.nansum(values, axis=0) / len(values)).tolist())

    def transform(self, values, state, context):
        return values - state.means

    def inverse(self, values, state, context):
        return values + state.means

    def inverse_is_exact(self):
        return True


def broken(base, **parts):
    return type("Broken", (base,), {"__module__": __name__, **parts})()


def altered(change):
    def made(self, rows, rng):
        new = Midpoints.made(self, rows, rng)
        return replace(new, **change(new, rows))

    return broken(Midpoints, made=made)


def before(base, name, action):
    def method(self, *arguments):
        action(*arguments)
        return getattr(base, name)(self, *arguments)

    return broken(base, **{name: method})


def overwrite(array):
    array.flags.writeable = True
    array[0] += 1


def ignore_cancel(self, rows, context):
    with suppress(BaseException):
        context.progress(0)
    return Change()


def refuse(*_):
    raise Refusal("No.")


def scaled(self, rows, rng):
    new = Midpoints.made(self, rows, rng)
    sd = np.ptp(rows.numbers, axis=0)
    return replace(new, numbers=new.numbers / sd * sd)


def in_the_box(new, rows):
    return {"numbers": np.where([True, False, False], *rows.numbers[new.parents.T])}


FAULTS = {
    "own generator": (
        broken(Midpoints, made=lambda self, rows, _: Midpoints.made(self, rows, np.random.default_rng())),
        "repeatable",
    ),
    "writes to rows": (
        before(Midpoints, "resample", lambda rows, _: rows.numbers.fill(0)),
        "input untouched",
    ),
    "unlocks rows": (
        before(Midpoints, "resample", lambda rows, _: overwrite(rows.numbers)),
        "input untouched",
    ),
    "parents out of range": (
        altered(lambda new, _: {"parents": new.parents + 999}),
        "`parents` holds values",
    ),
    "parents of another class": (altered(lambda new, _: {"parents": new.parents // 3}), "of another class"),
    "beyond the parents": (
        altered(lambda new, _: {"numbers": new.numbers + 5}),
        "outside its parents' segment",
    ),
    "off the segment": (altered(in_the_box), "outside its parents' segment"),
    "rows divided by no spread": (broken(Midpoints, made=scaled), "possible rows.*a constant column"),
    "rows with gaps": (
        before(Midpoints, "resample", lambda rows, _: np.asarray_chkfinite(rows.numbers)),
        "failure.*missing values",
    ),
    "no change": (broken(Midpoints, resample=lambda *_: None), "not a Change"),
    "no progress": (broken(Midpoints, resample=lambda *_: Change()), "cancel: it never"),
    "swallows cancel": (broken(Midpoints, resample=ignore_cancel), "cancel: it goes on"),
    "refuses everything": (broken(Midpoints, resample=refuse), "refused every table"),
    "bad id": (broken(Midpoints, id="Mid points"), "declaration"),
    "bad option": (broken(Midpoints, __annotations__={"sizes": list}, sizes=[]), "unsupported type"),
    "random state": (
        broken(Centre, fit=lambda *_: Means(means=np.random.default_rng().random(3).tolist())),
        "repeatable",
    ),
    "writes to values": (before(Centre, "transform", lambda values, *_: values.fill(0)), "input untouched"),
    "unlocks values": (before(Centre, "fit", lambda values, *_: overwrite(values)), "input untouched"),
    "array in state": (broken(Centre, fit=lambda *_: Means(means=np.zeros(3))), "survive JSON"),
    "tuple in state": (broken(Centre, fit=lambda *_: Means(means=(0, 0, 0))), "survive JSON unchanged"),
    "wrong inverse": (broken(Centre, inverse=lambda _, values, *__: values), "inverse: .*values back"),
    "no inverse": (broken(Centre, inverse=Normaliser.inverse), "inverse: .*there is none"),
    "learns in transform": (
        broken(Centre, transform=lambda _, values, *__: values - values[0]),
        "row by row",
    ),
    "constant column": (
        broken(Centre, fit=lambda _, values, *__: Means(means=[1 / float(np.ptp(c)) for c in values.T])),
        "ZeroDivisionError.*a constant column",
    ),
    "empty column": (
        before(Centre, "fit", lambda values, *_: [c[~np.isnan(c)].min() for c in values.T]),
        "failure.*an empty column",
    ),
    "gaps spread": (
        broken(Centre, transform=lambda _, values, *__: values + 0 * values[:, ::-1]),
        "values kept",
    ),
    "gaps filled": (
        broken(Centre, transform=lambda _, values, state, __: np.nan_to_num(values) - state.means),
        "did not stay missing",
    ),
    "needs labels": (before(Centre, "fit", lambda _, labels, __: len(labels)), "failure.*no target"),
    "silent normaliser": (broken(Centre, fit=lambda *_: Means(means=[0, 0, 0])), "cancel: it never"),
}


@pytest.mark.parametrize("method", [Midpoints(), Centre()])
def test_the_unbroken_methods_pass(method):
    assert check_method(method) is None


@pytest.mark.parametrize(("method", "fault"), FAULTS.values(), ids=FAULTS)
def test_a_broken_method_fails(method, fault):
    with pytest.raises(AssertionError, match=fault):
        check_method(method)


def test_a_class_is_not_a_method_with_options():
    with pytest.raises(TypeError, match="options set"):
        check_method(Centre)


def test_the_api_and_the_built_ins_import_nothing_slow():
    code = (
        "import sys, balancer_gui.api, balancer_plugins.normalisers, balancer_plugins.resamplers;"
        "print(*{'pytest', 'scipy', 'sklearn', 'pandas', 'PySide6'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def preparer(transform, **declared):
    body = {"id": "p", "title": "P", "transform": lambda self, batch, state, context: transform(batch)}
    return type("P", (Preparer,), body | declared | {"__module__": __name__})()


def first(batch):
    return batch.columns[0]


def test_a_sound_preparer_passes():
    check_method(preparer(lambda batch: Edit(add=[NewColumn("twice", 2 * first(batch).numbers)])))
    check_method(preparer(lambda batch: Edit(remove=first(batch).gaps), removes_rows=True))


@pytest.mark.parametrize(
    ("transform", "fault"),
    [
        (lambda batch: Edit(add=[NewColumn("rank", np.arange(batch.rows))]), "row by row"),
        (
            lambda batch: Edit(add=[NewColumn(label, first(batch).gaps) for label in first(batch).counts]),
            "same columns",
        ),
        (lambda batch: Edit(add=[NewColumn("short", [1])]), "has 1 values for 60 rows"),
        (lambda batch: Edit(remove=first(batch).gaps), "`removes_rows`"),
        (lambda batch: Edit(drop=["label"]), "which it was not given"),
        (lambda batch: Edit(add=[NewColumn("x", ["a"] * batch.rows, kind="number")]), "should hold numbers"),
        (
            lambda batch: Edit(add=[NewColumn("top", [first(batch).cells[0].as_py()] * batch.rows)]),
            "IndexError",
        ),
        (lambda batch: None, "not an Edit"),
    ],
)
def test_a_broken_preparer_fails(transform, fault):
    with pytest.raises(AssertionError, match=fault):
        check_method(preparer(transform))
