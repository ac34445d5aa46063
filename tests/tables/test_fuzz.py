"""A short run of the seeded checks. `python -m tests.long.fuzz` is the long one."""

import pytest

from tests.tables.damaging import DAMAGED
from tests.tables.fuzzing import (
    same_by_fast_path,
    same_in_parts,
    same_text_in_blocks,
    split_as_by_csv_module,
    table_or_refusal,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("check", "seeds"),
    [(table_or_refusal, 60), (same_in_parts, 30), (split_as_by_csv_module, 80), (same_text_in_blocks, 200)],
)
def test_seeded_files(tmp_path, check, seeds):
    assert {check(seed, tmp_path) for seed in range(seeds)} == {"table", "refused"}


def test_the_fast_path_changes_no_value_and_no_note(tmp_path):
    assert {same_by_fast_path(seed, tmp_path) for seed in range(20)} >= {"table", "fast path"}


@pytest.mark.parametrize(
    "reader", [pytest.param(name, marks=[pytest.mark.slow] * (name == "statistics")) for name in DAMAGED]
)
def test_damaged_files_give_a_table_or_a_refusal(tmp_path, reader):
    assert {DAMAGED[reader](seed, tmp_path) for seed in range(30)} == {"table", "refused"}


@pytest.mark.parametrize(
    ("check", "seed"),
    [
        (same_in_parts, 200292),  # A stray quote near the end of a piece.
        (same_in_parts, 201899),  # Two classes that mean missing.
        (same_in_parts, 302541),  # Spaces before a lone carriage return.
        (table_or_refusal, 202651),  # One row is left under the units.
        (same_by_fast_path, 203369),  # A tab in a quoted number.
    ],
)
def test_rare_files(tmp_path, check, seed):
    assert check(seed, tmp_path) in ("table", "refused", "fast path")
