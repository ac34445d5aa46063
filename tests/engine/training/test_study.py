"""Tests the limits on the rows and classes that an evaluation uses."""

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Refusal
from balancer_gui.engine.training import study
from tests.support import answer, blobs, built_ins, evaluated, run, step


def test_hundreds_of_classes_get_a_sample_of_them_and_a_warning():
    labels = np.concatenate([np.repeat(np.arange(900), 6), np.zeros(4600, int)])
    frame = pd.DataFrame(
        {"x": np.random.default_rng(0).normal(size=len(labels)), "label": [f"k{n}" for n in labels]}
    )
    rows = study.make_study(run(frame, target="label"), 20_000)
    assert len(rows.classes) == 50
    assert rows.sizes.min() == 6
    assert rows.most_trained * len(rows.classes) < 500_000
    assert [(note.kind, note.level) for note in rows.notes] == [
        ("classes_sampled", "warning"),
        ("rows_sampled", "info"),
    ]


def test_what_a_resampler_makes_is_bounded_too(monkeypatch):
    monkeypatch.setattr(built_ins().model("linear").method, "most_rows", 100)
    found = answer(run(blobs([400, 12, 12, 12, 12]), step("smote")))
    assert "the model is trained on a random sample" in " ".join(found["notes"])


def test_without_two_classes_it_refuses():
    with pytest.raises(Refusal) as refused:
        evaluated(run(blobs([20, 1]), target="label"))
    assert refused.value.kind == "too_few_classes"
