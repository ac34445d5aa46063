"""The files that release 0.1.0 wrote, and what it means for a later result to be the same."""

import csv
import io
import json
import re

import pytest

from tests.support import DATA

RELEASE = DATA / "release-0.1.0"
PLUGIN = RELEASE / "plugin" / "outside_methods.py"

_FRACTION = re.compile(r"-?\d+([.,]\d+(e[-+]?\d+)?|e[-+]?\d+)")
_NUMBER = re.compile(rf"-?\d+|{_FRACTION.pattern}")


def read_json(path):
    return json.loads(path.read_bytes())


def close_to(number):
    """Processors differ in the last digits."""
    return pytest.approx(number, rel=1e-9, abs=1e-12)


def assert_same_rows(text, pinned, separator=","):
    """Columns with fractions are compared as numbers. All others, whole numbers too, are compared as text."""
    header, *rows = csv.reader(io.StringIO(text), delimiter=separator)
    old_header, *old_rows = csv.reader(io.StringIO(pinned.read_text("utf-8")), delimiter=separator)
    assert header == old_header, pinned
    assert len(rows) == len(old_rows), pinned
    for name, cells, old in zip(header, zip(*rows, strict=True), zip(*old_rows, strict=True), strict=True):
        if any(map(_FRACTION.fullmatch, old)):
            cells = tuple(_number(cell) if _NUMBER.fullmatch(cell) else cell for cell in cells)
            old = tuple(close_to(_number(cell)) if _NUMBER.fullmatch(cell) else cell for cell in old)
        assert cells == old, f"column '{name}' of {pinned}"


def assert_same_recipe(path, pinned):
    """Still format 1, with the same values and no new key, so that 0.1.0 opens it."""
    saved, old = read_json(path), read_json(pinned)
    assert saved["format_version"] == 1
    assert saved["written_by"].startswith("Balancer ")
    assert saved == _roughly(old) | {"written_by": saved["written_by"]}


def _roughly(value):
    if isinstance(value, dict):
        return {key: _roughly(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_roughly(inner) for inner in value]
    return close_to(value) if isinstance(value, float) else value


def _number(cell):
    return float(cell.replace(",", "."))
