"""These tests check the guesses about how numbers are spelled, and the remedies for a wrong guess."""

import pytest

from balancer_gui.tables.reading import read_file
from balancer_gui.tables.settings import Reading, TableSettings
from balancer_gui.tables.table import TableMaker
from tests.support import FAULTS
from tests.tables.opening import note_of, opened, remedied, saved_lines, values


def test_conflicting_signs_of_the_decimal_mark_are_asked_about():
    assert note_of(opened(FAULTS / "two-marks.csv"), "decimal_mark_unsettled").blocks


def test_two_spellings_of_a_number_are_kept_apart_or_can_be(tmp_path):
    codes = values(opened(FAULTS / "icd.csv"))["icd"]
    path = saved_lines(tmp_path, (FAULTS / "icd.csv").read_text().replace("icd", "item"))
    assert values(remedied(path, "spellings_joined"))["item"] == codes
    assert codes[:4] == ["250.0", "250.00", "250.1", "250.10"]


def test_labels_keep_their_plus_and_numbers_stay_whole(tmp_path):
    assert values(opened(FAULTS / "plus-one-labels.csv"))["label"][:2] == ["+1", "-1"]
    assert repr(values(opened(saved_lines(tmp_path, "change", "+5", "-12", "+7")))["change"]) == "[5, -12, 7]"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["88,47-", "26,36"], [-88.47, 26.36]),
        (["1.234,50 €-", "2,00 €"], [-1234.5, 2]),
        (["２９．８５", "３０"], [29.85, 30]),
        (["2-", "3", "3-"], ["2-", "3", "3-"]),
        (["٢٩", "31"], [29, 31]),
    ],
)
def test_spellings_that_are_numbers_at_once(tmp_path, cells, expected):
    assert values(opened(saved_lines(tmp_path, "x;y", *(f"{cell};a" for cell in cells))))["x"] == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Rs88470", "Rs 500", "-Rs3"], [88470, 500, -3]),
        (["Rs. 1,500.50", "Rs. 2.25"], [1500.5, 2.25]),
        (["R$ 5,50", "R$ 7,25"], [5.5, 7.25]),
        (["5 kg", "7 kg", "500 g"], [5, 7, None]),
        (["5K", "7K", "500"], [None, None, 500]),
    ],
)
def test_units_go_once_the_column_is_made_a_number(tmp_path, cells, expected):
    sheet = read_file(saved_lines(tmp_path, "x;y", *(f"{cell};a" for cell in cells)), Reading(header_row=1))
    assert values(TableMaker(sheet).make(TableSettings(columns={"x": {"kind": "number"}})))["x"] == expected


def test_amounts_with_a_unit_get_an_offer():
    assert values(remedied(FAULTS / "units.csv", "amounts_with_a_unit"))["price"][0] == 88470
