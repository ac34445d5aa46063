"""Locates the files that releases wrote, and compares later results with them."""

import csv
import io
import json
import re
import shlex
from pathlib import Path

import pytest

from balancer_gui.engine.recipes.migrations import FORMAT_VERSION
from balancer_gui.tables.settings import SavedColumn
from tests.support import DATA

RELEASE = DATA / "release-0.1.0"
RELEASE_0_2 = DATA / "release-0.2.0"
PLUGIN = RELEASE / "plugin" / "outside_methods.py"

_OUTPUT_FLAGS = ("-o", "--test-output", "--save-recipe")
_PROSE = ("flag", "help", "method", "summary", "text", "verdict")
# These keys are prose only in these places. Elsewhere they are values, such as a column's label.
_PROSE_PLACES = re.compile(
    r"json/methods\.json/\w+/title"
    r"|json/(methods|models)\.json/\w+/options/\w+/title"
    r"|json/methods\.json/(clip|drop_outliers)/options/(low|high)/blank"
    r"|json/methods\.json/(fill_categories/options/label|ordinal/options/order)/blank"
    r"|json/evaluate\.json/note_data/(gaps_filled|rare_labels_share_flag)/step"
    r"|json/(inspect|evaluate)\.json/note_data/\w+/remedies/label"
)
_ADD_ROWS = (
    "smote",
    "random_over",
    "borderline_smote",
    "adasyn",
    "smote_tomek",
    "smote_enn",
    "resize",
    "sparse_first",
)
_FRACTION = re.compile(r"-?\d+([.,]\d+(e[-+]?\d+)?|e[-+]?\d+)")
_NUMBER = re.compile(rf"-?\d+|{_FRACTION.pattern}")


def read_json(path):
    return json.loads(path.read_bytes())


def close_to(number):
    """Processors differ in the last digits."""
    return pytest.approx(number, rel=1e-9, abs=1e-12)


def assert_same_rows(text, pinned, separator=",", left_out=(), added=()):
    """Columns with fractions are compared as numbers. All others, whole numbers too, are compared as text."""
    header, *rows = csv.reader(io.StringIO(text), delimiter=separator)
    old_header, *old_rows = csv.reader(io.StringIO(pinned.read_text("utf-8")), delimiter=separator)
    assert header == [*(name for name in old_header if name not in left_out), *added], pinned
    assert len(rows) == len(old_rows), pinned
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    for name, old in zip(old_header, zip(*old_rows, strict=True), strict=True):
        if name in left_out:
            continue
        cells = columns[name]
        if any(map(_FRACTION.fullmatch, old)):
            cells = tuple(_number(cell) if _NUMBER.fullmatch(cell) else cell for cell in cells)
            old = tuple(close_to(_number(cell)) if _NUMBER.fullmatch(cell) else cell for cell in old)
        assert cells == old, f"column '{name}' of {pinned}"


def assert_same_recipe(path, pinned):
    """The recipe is in the current format, and still holds every value that the pinned one had."""
    saved = read_json(path)
    old = pinned if isinstance(pinned, dict) else read_json(pinned)
    assert saved["format_version"] == FORMAT_VERSION
    assert saved["written_by"].startswith("Balancer ")
    old = {key: value for key, value in old.items() if key not in ("format_version", "written_by")}
    if old["hold_out"]:
        old["group"] = old["hold_out"]["group"] or old.get("group")
        old["hold_out"] = {"share": old["hold_out"]["share"]}
    saved["found"] = {
        name: SavedColumn.model_validate(found).model_dump(mode="json")
        for name, found in saved["found"].items()
    }
    assert saved["columns"].keys() == old["columns"].keys()
    _assert_within(saved, old, "recipe")


def _assert_within(new, old, where):
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), where
        for key in old:
            _assert_within(new[key], old[key], f"{where}/{key}")
    elif isinstance(old, list):
        for position, pair in enumerate(zip(new, old, strict=True)):
            _assert_within(*pair, f"{where}/{position}")
    else:
        assert new == (close_to(old) if isinstance(old, float) else old), where


def assert_holds(new, old, where):
    """Keys, choices and named entries may be added, and sentences, titles and advice reworded."""
    key = where.rpartition("/")[2]
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), where
        for name in old:
            assert_holds(new[name], old[name], f"{where}/{name}")
    elif key == "notes":
        assert isinstance(new, list), where
        assert all(isinstance(note, str) for note in new), where
        assert new or not old, where
    elif key in _PROSE or _PROSE_PLACES.fullmatch(where):
        assert isinstance(new, str), where
        assert new or not old, where
    elif key == "remedies":
        for remedy in old:
            same = [one for one in new if one["flag"] == remedy["flag"] or one["label"] == remedy["label"]]
            assert same, where
            assert_holds(same[0], remedy, where)
    elif key == "choices":
        assert set(old) <= set(new), where
    elif isinstance(old, list) and old and isinstance(old[0], dict):
        label = next(name for name in ("id", "name", "kind", "label", "column") if name in old[0])
        new, old = ({entry[label]: entry for entry in entries} for entries in (new, old))
        assert_holds(new, old, where)
        if key == "columns":
            assert list(new) == list(old), where
    else:
        assert new == (close_to(old) if isinstance(old, float) else old), where


def replay(balancer, command):
    """Run a pinned command in a copy of its release's folder, and return the names of what it wrote."""
    words = shlex.split(command)[1:]
    outputs = [words[at + 1] for at, word in enumerate(words) if word in _OUTPUT_FLAGS]
    assert outputs
    for name in outputs:
        Path(name).unlink()
    balancer(*words)
    return outputs


def left_out_by(command, recipe):
    """Since 0.3.0 an export with new rows has no carried columns, unless the rows are marked."""
    if command.split()[1] != "run" or "--provenance" in command:
        return []
    steps = [step for step in recipe["steps"] if step["enabled"]]
    if not any(step["method"] in _ADD_ROWS for step in steps):
        return []
    made_features = {name for step in steps for name in step["columns"] or ()}
    return [
        name
        for name, found in recipe["found"].items()
        if found["role"] == "carried" and name not in made_features
    ]


def _number(cell):
    return float(cell.replace(",", "."))
