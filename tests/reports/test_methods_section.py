import re

import numpy as np
import pyreadstat
import pytest

from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.reports.citations import Citations
from balancer_gui.reports.methods_section import methods_section
from tests.support import blobs, built_ins, run, step

TABLE = blobs([160, 40]).assign(day=np.arange(200), ward=np.arange(200) // 4)


def text_of(**settings):
    result = run(TABLE, step("smote"), target="label", **settings)
    return " ".join(methods_section(result, built_ins(), None, None).paragraphs)


@pytest.mark.parametrize(
    ("share", "shown"), [(0.2, "20%"), (0.07, "7%"), (0.125, "12.5%"), (0.3333, "33.33%")]
)
def test_the_test_share_is_given_exactly(share, shown):
    assert f"sample of {shown} was set aside" in text_of(hold_out=HoldOut(share=share))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (
            {},
            "set aside as a test set of 40 rows (32 in 'a' and 8 in 'b').",
        ),
        ({}, "A stratified random sample of 20%"),
        ({"order_by": "day"}, "The last 20% in the order of 'day' was set aside"),
        ({"group": "ward"}, "Rows with the same 'ward' were kept together."),
    ],
)
def test_it_says_how_the_test_rows_were_chosen(settings, expected):
    assert expected in text_of(hold_out=HoldOut(share=0.2), **settings)


def section_of(table, *steps):
    return methods_section(run(table, *steps, target="label"), built_ins(), None, None)


@pytest.mark.parametrize(
    ("method", "expected", "adds"),
    [
        ("smote", "added 120 synthetic rows, which gave 320 rows (160 in 'a' and 160 in 'b')", True),
        ("random_over", "added 120 copies of rows, which gave 320 rows", True),
        ("random_under", "removed 120 rows, which left 80 rows", False),
        ("tomek", "with Tomek links (Tomek, 1976", False),
    ],
)
def test_it_says_what_resampling_did_and_warns_only_of_added_rows(method, expected, adds):
    (text,) = section_of(TABLE, step(method)).paragraphs
    assert expected in text
    assert ("Significance tests on a balanced table are invalid" in text) == adds
    assert "No test set was set aside." in text


def test_many_columns_are_counted():
    (text,) = section_of(blobs([30, 10], columns=40), step("min_max")).paragraphs
    assert "The values of 40 variables were rescaled" in text
    assert "x1" not in text


def test_variable_labels_stand_for_names(tmp_path):
    labels = {"x0": "Age in years", "label": "Left the company"}
    pyreadstat.write_sav(blobs([30, 10]), tmp_path / "t.sav", column_labels=labels)
    (text,) = section_of(tmp_path / "t.sav", step("mean_variance")).paragraphs
    assert "The target, 'Left the company', had 2 classes" in text
    assert "The values of 'Age in years' and 'x1' were standardised" in text


def test_every_built_in_reference_can_be_cited_by_author_and_year():
    for entry in (*built_ins().entries.values(), *built_ins().models.values()):
        for reference in entry.method.citations:
            (short,) = Citations().cite([reference])
            assert re.fullmatch(r"[\w-]+( & \w+| et al\.)?, \d{4}", short)
            assert reference.startswith(re.split("[ ,]", short)[0])
