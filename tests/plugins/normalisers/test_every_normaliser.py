"""Tests the normalisers against published figures, scikit-learn and figures worked by hand."""

import json

import numpy as np
import pandas as pd
import pytest
import sklearn
from packaging.version import Version
from sklearn.preprocessing import PowerTransformer, QuantileTransformer, RobustScaler

from balancer_gui.api import Refusal
from tests.plugins.normalisers.samples import INF, NAN, POSITIVE, Fitted, as_columns
from tests.support import DATA, built_ins, exported, run, step, told

FIGURES = json.loads((DATA / "normaliser-figures.json").read_text(encoding="utf-8"))
NORMALISERS = [entry.id for entry in built_ins().of_kind("normaliser")]
MIXED = np.column_stack([POSITIVE, POSITIVE[:, 0] - 30, -POSITIVE[:, 0], POSITIVE[:, 3] - 1])
MIXED[::17, :2] = NAN


def test_all_published_cases_are_here():
    assert len(FIGURES) == 31


@pytest.mark.parametrize("case", FIGURES, ids=lambda case: case["id"])
def test_published_figures(case):
    frame = pd.DataFrame(case["input"]).add_prefix("x")
    columns = tuple(frame.columns)
    frame["label"] = case.get("labels", "a")
    result = run(frame, step(case["method"], columns, **case["options"]))
    np.testing.assert_allclose(
        exported(result)[list(columns)], case["expected"], rtol=case["rel_tol"], atol=case["abs_tol"]
    )


@pytest.mark.parametrize(
    ("method", "options", "peer", "values", "tolerance"),
    [
        ("robust", {}, RobustScaler(), MIXED, 1e-12),
        (
            "robust",
            {"center": False, "quantile_min": 10, "quantile_max": 95},
            RobustScaler(with_centering=False, quantile_range=(10, 95)),
            MIXED,
            1e-12,
        ),
        ("quantile", {}, QuantileTransformer(), MIXED, 1e-9),
        ("quantile", {"quantiles": 20}, QuantileTransformer(n_quantiles=20), MIXED, 1e-9),
        ("quantile", {"output": "normal"}, QuantileTransformer(output_distribution="normal"), MIXED, 1e-7),
        ("power", {}, PowerTransformer(), MIXED, 1e-5),
        ("power", {"family": "box_cox"}, PowerTransformer(method="box-cox"), POSITIVE, 1e-5),
    ],
)
def test_agrees_with_scikit_learn_on_seen_and_new_values(method, options, peer, values, tolerance):
    ours = Fitted(method, values[:1200], **options)
    peer.fit(values[:1200])
    if method == "quantile" and Version(sklearn.__version__) >= Version("1.10"):  # It no longer interpolates.
        peer.quantiles_ = np.nanquantile(values[:1200], peer.references_, axis=0)
    np.testing.assert_allclose(ours.transform(values), peer.transform(values), atol=tolerance)


HARD_COLUMNS = {
    "years": [2003, 1950, 1997, 2000, 2009, 2009, 1980, 1999, 2007, 1991],
    "offset": 1e9 + POSITIVE[:200, 0],
    "tiny": 1e-12 * POSITIVE[:200, 0],
    "huge": 1e200 * POSITIVE[:200, 0],
    "nearly constant": [1.0] * 500 + [40, 50, 9000],
    "two values": [1, 2],
}


@pytest.mark.parametrize("column", HARD_COLUMNS.values(), ids=HARD_COLUMNS)
@pytest.mark.parametrize(
    ("method", "options"),
    [
        *((method, {}) for method in ("min_max", "mean_variance", "robust", "decimal_scaling", "power")),
        ("power", {"family": "box_cox"}),
        ("quantile", {"output": "normal"}),
    ],
    ids=str,
)
def test_a_column_with_spread_is_never_flattened(method, options, column):
    fitted = Fitted(method, column, **options)
    _, firsts = np.unique(column, return_index=True)
    assert np.isfinite(fitted.result).all()
    assert (np.diff(fitted.result[firsts, 0]) > 0).all()
    np.testing.assert_allclose(fitted.inverse(fitted.result), fitted.values, rtol=1e-7)


@pytest.mark.parametrize("method", NORMALISERS)
def test_the_largest_numbers_stay_finite_and_in_order(method):
    column = np.array([-1.7e308, -1.6e308, -1.5e308, 1.5e308, 1.6e308, 1.7e308])
    values = np.column_stack([column, column * 0 + 1e308])
    if method in ("robust", "quantile", "clip"):
        with pytest.raises(Refusal, match="decimal scaling") as refused:
            Fitted(method, values)
        assert (refused.value.kind, refused.value.message.values) == ("values_too_far_apart", {"name": "x0"})
        values = Fitted("decimal_scaling", values).result
    result = Fitted(method, values, np.repeat([0, 1], 3)).result[:, 0]
    assert np.isfinite(result).all()
    assert result[0] < result[-1] or method == "supervised_binning"  # Too few rows to split.


@pytest.mark.parametrize(
    ("method", "options", "values", "expected", "note"),
    [
        ("clip", {}, [1, 2, 3, 4, 100, NAN, -INF], [1, 2, 3, 4, 7, NAN, -1], "2 values were clipped"),
        ("clip", {"limits": "percentiles", "quantile_max": 75}, [0, 100, 200], [2, 100, 150], "clipped"),
        ("clip", {}, [0] * 9 + [5], [0] * 9 + [5], "was skipped"),
        ("fill_missing", {}, [1, NAN, 2, 9], [1, 2, 2, 9], "1 missing value was filled with 2"),
        ("fill_missing", {"fill": "mean"}, [1, NAN, 2, 9], [1, 4, 2, 9], "filled with 4"),
        ("fill_missing", {}, [7, NAN], [7, 7], "filled with 7"),
        ("fill_missing", {"fill": "constant", "value": -1}, [NAN, NAN], [-1, -1], "2 missing values"),
        ("fill_missing", {}, [NAN, NAN], [NAN, NAN], "no values to learn from"),
        ("robust", {}, [3] * 9 + [5], [0] * 9 + [2], "centred but not scaled"),
        ("decimal_scaling", {}, [-986, 917], [-0.986, 0.917], ""),
        ("decimal_scaling", {}, [1, 1000], [0.0001, 0.1], ""),
        ("decimal_scaling", {}, [0.001, 0.004], [0.1, 0.4], ""),
        ("squash", {}, [0, 2], [0.268941, 0.731059], ""),
        ("squash", {"curve": "tanh"}, [0, 2], [-0.761594, 0.761594], ""),
        ("log_mean_variance", {"use_cdf": False}, [0, 1, 100], [NAN, -1, 1], "1 value became"),
        ("binning", {"max_bins": 2}, [1, 2, 3, 40], [0, 0, 1, 1], ""),
        ("lp_norm", {}, [[3, NAN, -4], [0, 0, 0]], [[0.6, NAN, -0.8], [0, 0, 0]], ""),
        ("lp_norm", {"norm": "inf"}, [[1, -4, INF]], [[0.25, -1, INF]], ""),
        ("lp_norm", {"norm": "std"}, [[2, 6], [5, 5]], [[1, 3], [5, 5]], ""),
        ("lp_norm", {}, [3, -4], [1, -1], "only the column"),
        ("global_contrast", {}, [[0.1, 0.1, 0.1]], [[0, 0, 0]], ""),
        ("global_contrast", {"unit_std": True, "scale": 3}, [[2, NAN, 6]], [[-3, NAN, 3]], ""),
    ],
)
def test_figures_worked_by_hand(method, options, values, expected, note):
    fitted = Fitted(method, values, **options)
    np.testing.assert_allclose(fitted.result, as_columns(expected), atol=1e-6)
    assert note in " ".join(fitted.notes) if note else not fitted.notes


@pytest.mark.parametrize(
    "method", sorted(set(NORMALISERS) - {"clip", "fill_missing", "lp_norm", "global_contrast"})
)
def test_a_column_with_no_spread_becomes_zero_with_a_note(method):
    result = run(pd.DataFrame({"flat": [0.1, 0.1, NAN, 0.1], "label": list("aabb")}), step(method, ("flat",)))
    np.testing.assert_array_equal(exported(result)["flat"], [0, 0, NAN, 0])
    assert "'flat' becomes 0, because all its values are the same" in told(result)


@pytest.mark.parametrize(
    ("method", "options"),
    [("squash", {}), ("squash", {"curve": "tanh"}), ("mean_variance", {"use_cdf": True}), ("quantile", {})],
)
def test_inexact_inverses_are_close_on_ordinary_values(method, options):
    fitted = Fitted(method, POSITIVE[:, 1], **options)
    np.testing.assert_allclose(fitted.inverse(fitted.result), fitted.values, rtol=1e-6)


@pytest.mark.parametrize("method", ["robust", "clip"])
def test_percentiles_in_the_wrong_order_are_refused(method):
    with pytest.raises(Refusal, match="below 'quantile_max'"):
        Fitted(method, [1, 2], quantile_min=80, quantile_max=20)
