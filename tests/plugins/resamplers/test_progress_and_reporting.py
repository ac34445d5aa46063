"""Tests how the less usual resamplers report progress and long waits, and how they are compared and cited."""

import json

import numpy as np
import pytest

from balancer_gui.api import Context
from balancer_gui.engine.job import Job
from balancer_gui.engine.recipes.spec import RecipeSpec
from balancer_gui.numerics.progress import Cancelled, Progress
from balancer_gui.reports.methods_section import methods_section
from tests.support import (
    TWO_CLASSES,
    blobs,
    built_ins,
    run,
    sheet_of,
    step,
)

LESS_USUAL = [
    *("rose", "svm_smote", "kmeans_smote", "prowsyn", "cluster_centroids"),
    *("instance_hardness", "condensed_nn", "one_sided_selection", "resize"),
]


@pytest.mark.parametrize("method", LESS_USUAL)
def test_progress_goes_forwards(method):
    shares, rows = [], run(blobs([300, 90, 40], 3)).first.resampler_input.rows
    built_ins().entry(method).method().resample(rows, Context(progress=shares.append))
    assert np.diff(shares).min() > -1e-9
    assert shares[0] < 0.2 < shares[-1] <= 1


@pytest.mark.parametrize(
    ("slow", "sizes", "columns"),
    [
        (step("svm_smote"), [200_000, 50_000], 2),
        (step("svm_smote"), [4000, *[3000] * 9], 8),
        (step("cluster_centroids"), [*[60_000] * 8, 10_000], 2),
        (step("cluster_centroids"), [200_000, 50_000], 2),
        (step("instance_hardness", trees=500), [400_000, 50_000], 4),
        (step("prowsyn"), [400_000, 300_000], 12),
        (step("condensed_nn"), [400_000, 300_000], 12),
        (step("one_sided_selection"), [400_000, 300_000], 12),
        (step("binning", max_bins=5000, mlnet_compatible=True), [1_000_000, 2], 1),
    ],
    ids=lambda value: getattr(value, "method", ""),
)
@pytest.mark.slow
def test_a_long_wait_is_told_before_it_starts(slow, sizes, columns):
    warnings = []

    def stop(sentence):
        warnings.append(sentence)
        raise Cancelled

    recipe, title = RecipeSpec(target="label", steps=[slow]), built_ins().entry(slow.method).title
    Job(sheet_of(blobs([300, 90], columns)), built_ins()).run(recipe, Progress(forewarn=stop))
    with pytest.raises(Cancelled):
        Job(sheet_of(blobs(sizes, columns)), built_ins()).run(recipe, Progress(forewarn=stop))
    assert len(warnings) == 1
    assert warnings[0].english.startswith(f"{title} may take ")


def test_the_command_line_can_skip_the_slow_ones_and_says_so(balancer):
    found = json.loads(
        balancer("evaluate", TWO_CLASSES, "--compare", "--skip-slow", "--repeats", 1, "--json").out
    )
    assert set(LESS_USUAL) - {candidate["name"] for candidate in found["candidates"]} == {
        "svm_smote",
        "cluster_centroids",
        "instance_hardness",
    }
    expected = "SVM-SMOTE, Cluster centroids and Instance hardness were not compared, because they are slow."
    assert expected in [note["text"] for note in found["note_data"]]


def test_the_report_cites_each_step_in_full():
    result = run(TWO_CLASSES, step("resize", size=9), step("prowsyn"), step("min_max"))
    section = methods_section(result, built_ins(), None, None)
    assert [text.partition(",")[0] for text in section.references] == ["Barua", "Chawla", "Han"]
    assert "size: 9 rows per class" in section.paragraphs[0]
    assert "min-max normalisation (Han & Kamber, 2006)" in section.paragraphs[0]
