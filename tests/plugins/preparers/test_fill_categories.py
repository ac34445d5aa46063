"""Tests what filling categories reports about missing values and about tick boxes."""

import pandas as pd
import pytest

from tests.support import run, step


def notes_on(columns, **options):
    frame = pd.DataFrame({**columns, "y": list("aabb") * 5})
    roles = dict.fromkeys(columns, "category")
    result = run(frame.astype(roles), step("fill_categories", tuple(columns), **options), target="y")
    return [note for note in result.notes if note.kind in ("gaps_filled", "blanks_kept_as_answers")]


@pytest.mark.parametrize(
    ("cells", "options", "kind"),
    [
        (["x", None, "x", "x"], {}, "blanks_kept_as_answers"),
        ([1, None, 1, 1], {}, "blanks_kept_as_answers"),
        ([True, None, True, True], {}, "blanks_kept_as_answers"),
        ([0, None, 0, 1], {}, "gaps_filled"),
        (["x", None, "x", "z"], {}, "gaps_filled"),
        (["x", None, "x", "x"], {"blanks_apart": False}, "gaps_filled"),
        ([1, None, 1, 1], {"label": "0"}, "gaps_filled"),
    ],
    ids=str,
)
def test_an_unticked_box_is_not_reported_as_a_missing_value(cells, options, kind):
    (note,) = notes_on({"box": cells * 5}, **options)
    assert (note.kind, note.columns, note.values["count"]) == (kind, ("box",), 5)


def test_many_tick_boxes_do_not_add_to_the_count_of_missing_values():
    boxes = {f"box {number}": ["x", None, None, "x"] * 5 for number in range(5)}
    notes = notes_on({"town": ["x", None, "x", "z"] * 5, **boxes})
    assert {note.kind: note.values["count"] for note in notes} == {
        "gaps_filled": 5,
        "blanks_kept_as_answers": 50,
    }
