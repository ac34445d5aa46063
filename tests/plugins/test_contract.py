"""Tests what every built-in method owes the analyst, whatever it computes."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancer_gui.api import Purpose, check_method
from balancer_gui.engine.job import Job
from balancer_gui.engine.recipes.spec import RecipeSpec
from balancer_gui.numerics.progress import Cancelled, Progress
from tests.support import blobs, built_ins, sheet_of, step

ENTRIES = built_ins().entries
OTHER_OPTIONS = [
    ("smote", {"amount": "150%", "k": 1, "placement": "box", "categories": "vote", "distance": "raw"}),
    ("borderline_smote", {"kind": 2, "m": 100, "placement": "box"}),
    ("adasyn", {"amount": {"A": 90}, "k": 100}),
    ("random_over", {"smoothing": 2, "amount": "50%"}),
    ("random_under", {"amount": "100%"}),
    ("near_miss", {"version": 2, "k": 50, "amount": "50%"}),
    ("enn", {"rounds": "repeated", "classes": "all", "agree": "most", "k": 30}),
    ("enn", {"rounds": "all_knn", "classes": "all", "k": 30}),
    ("neighbourhood_cleaning", {"k": 100, "threshold": 0}),
    ("smote_enn", {"amount": "200%", "enn_k": 1}),
    ("svm_smote", {"m": 100, "k": 100, "out_step": 1, "amount": "300%"}),
    ("kmeans_smote", {"clusters": 3, "min_share": 0, "k": 1}),
    ("kmeans_smote", {"clusters": 1000, "amount": "50%"}),
    ("prowsyn", {"k": 1, "levels": 20, "theta": 10, "amount": "200%"}),
    ("cluster_centroids", {"amount": "100%"}),
    ("instance_hardness", {"amount": "50%", "trees": 10}),
    ("resize", {"size": 1}),
    ("resize", {"size": {"A": 100}, "k": 1}),
    ("binning", {"max_bins": 7, "mlnet_compatible": True}),
    ("min_max", {"low": -3, "high": 7}),
    ("log_mean_variance", {"use_cdf": False, "mlnet_compatible": True, "fix_zero": True}),
    ("binning", {"max_bins": 3}),
    ("supervised_binning", {"max_bins": 2, "min_bin_size": 1}),
    ("robust", {"quantile_min": 0, "quantile_max": 100}),
    ("quantile", {"quantiles": 2, "output": "normal"}),
    ("clip", {"reach": 0}),
    ("clip", {"high": 0.5}),
    ("select_features", {"keep": 2, "max_correlation": 0.1}),
    ("select_features", {"keep": 2, "by": "anova"}),
    ("fill_categories", {"label": "unknown"}),
    ("ordinal", {"order": ["red", "blue"]}),
    ("pca", {"components": 2}),
    ("round", {"digits": 1}),
    ("global_contrast", {"zero_mean": False, "unit_std": True, "scale": 3}),
]
NEEDED = {
    "rename": {"names": {"x": "y", "y": "x"}},
    "remove_rows": {"where": "[x] > 0"},
    "recode": {"labels": {"red": "green", "1": "2"}},
    "compute": {"formula": 'IF([x] > 0, [colour] & MONTH([day]), "none")'},
    "make_target": {"formula": "[x] > 0"},
    "join": {"table": "other", "key": ["id"]},
    "summarise": {
        "table": "other",
        "key": ["colour"],
        "summaries": ["count", "sum:x", "latest:z"],
        "time": "day",
    },
    "history": {
        "key": ["colour"],
        "time": "day",
        "summaries": ["days_since", "max:x", "distinct:z"],
        "days": 99,
    },
}
"""Without these options, a step has nothing to do."""
REPLACES = {"all_rows": {"time": ""}}
PLAIN = [(method, NEEDED.get(method, {})) for method in ENTRIES]
EACH_SWITCH = [
    (entry.id, {**NEEDED.get(entry.id, {}), **REPLACES.get(option.name, {}), option.name: value})
    for entry in ENTRIES.values()
    for option in entry.options
    for value in ((True, False) if option.type == "boolean" else option.choices)
    if value != option.default
]


@pytest.mark.parametrize(("method", "options"), [*PLAIN, *EACH_SWITCH, *OTHER_OPTIONS], ids=str)
def test_passes_the_kit(method, options):
    assert check_method(ENTRIES[method].configured(options)) is None


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_explains_itself(entry):
    assert entry.summary.english.endswith(".")
    assert entry.method.source
    assert entry.method.purpose not in (
        Purpose.OTHER_RESAMPLER,
        Purpose.OTHER_NORMALISER,
        Purpose.OTHER_PREPARER,
    )
    assert all(option.title and option.help.english.endswith(".") for option in entry.options)
    assert entry.method().idle_options() <= {option.name for option in entry.options}


@pytest.mark.parametrize(
    "entry", [*ENTRIES.values(), *built_ins().models.values()], ids=lambda entry: entry.id
)
def test_the_source_is_cited_in_full(entry):
    cited = [
        re.match(r"([\w-]+).*? \((\d{4})\)\. .{20,}\.$", text).groups() for text in entry.method.citations
    ]
    named = re.findall(r"(?:^|; )([\w-]+)[^;]*?, (\d{4})", entry.method.source)
    assert named
    assert set(named) <= set(cited)


def test_all_are_there_and_the_usual_ones_come_first():
    assert not built_ins().notes
    assert [len(built_ins().of_kind(kind)) for kind in ("resampler", "normaliser", "preparer")] == [
        21,
        14,
        21,
    ]
    assert len({(entry.method.purpose, entry.method.rank) for entry in ENTRIES.values()}) == len(ENTRIES)
    firsts = {entry.method.purpose: entry.id for entry in reversed(ENTRIES.values())}
    purposes = (Purpose.GROW, Purpose.SCALE, Purpose.RESHAPE, Purpose.REPAIR)
    assert [firsts[purpose] for purpose in purposes] == ["smote", "min_max", "log_mean_variance", "clip"]


CELLS = st.sampled_from([0.0, 1.0, 2.5, -3.0, 1e9, 1e-9, np.nan, np.inf])


@pytest.mark.slow
@settings(max_examples=25)
@given(
    st.lists(st.tuples(CELLS, CELLS, st.sampled_from("uv"), st.sampled_from("aabc")), min_size=1, max_size=9)
)
def test_on_a_tiny_table_a_method_works_or_gives_advice(rows):
    sheet = sheet_of(pd.DataFrame(rows, columns=["x", "y", "kind", "label"]))
    job = Job(sheet, built_ins())
    for method, options in [*PLAIN, *EACH_SWITCH]:
        [outcome] = job.run(RecipeSpec(target="label", steps=(step(method, **options),))).outcomes
        assert "The plugin" not in str(outcome.error or ""), (method, options)
        if getattr(ENTRIES[method].method, "removes_rows", False):
            assert np.count_nonzero(outcome.after.counts) >= min(np.count_nonzero(outcome.before.counts), 2)
        else:
            assert outcome.after.counts.all()


@pytest.mark.parametrize("method", ["smote_enn", "power"])
def test_cancel_is_not_taken_for_a_plugins_fault(method):
    def cancel_inside_the_step(share, label):
        if label == ENTRIES[method].title and next(calls) == 2:
            raise Cancelled

    calls = itertools.count()
    with pytest.raises(Cancelled):
        Job(sheet_of(blobs([40, 9])), built_ins()).run(
            RecipeSpec(steps=(step(method),)), Progress(cancel_inside_the_step)
        )
