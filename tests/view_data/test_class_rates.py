"""Class rates agree with pandas and scipy, and their bands hold what their names say."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.messages.message import english
from balancer_gui.view_data.bands import MOST_BANDS, number_bands
from balancer_gui.view_data.class_rates import class_rates_of, rate_columns
from tests.support import blobs, run, step


def groups_of(result, column, **choices):
    groups = class_rates_of(result, column, **choices).groups
    return {english(group.name): (group.hits, group.rows) for group in groups}


def counted(frame, by):
    table = (frame["label"] == "b").groupby(by, observed=True).agg(["sum", "size"])
    return {name: tuple(row) for name, row in zip(table.index, table.to_numpy().tolist(), strict=True)}


@pytest.fixture
def frame():
    rng = np.random.default_rng(1)
    towns = rng.choice(np.array(["Van", "Rize", "Bolu", None]), 400)
    return blobs([300, 100]).assign(town=towns, age=rng.integers(18, 80, 400))


def test_rates_and_intervals_agree_with_pandas_and_scipy(frame):
    result = run(frame, target="label")
    assert groups_of(result, "town") == counted(frame, frame["town"].fillna("(missing)"))
    rates = class_rates_of(result, "town")
    assert rates.overall.rate == 0.25
    for group in rates.groups:
        assert group.interval == pytest.approx(
            binomtest(group.hits, group.rows).proportion_ci(method="wilson")
        )
    named = [group.rate for group in rates.groups[:-1]]
    assert named == sorted(named, reverse=True)


@pytest.mark.parametrize("balancing", ["smote", "random_under"])
def test_balancing_scaling_encoding_and_the_test_set_change_nothing(frame, balancing):
    steps = step("one_hot"), step(balancing), step("min_max")
    result = run(frame, *steps, target="label", hold_out=HoldOut())
    result.require_complete()
    names = ["Under 20", *(f"{low} to {low + 9}" for low in range(20, 70, 10)), "70 or more"]
    bands = pd.cut(frame["age"], [0, *range(20, 71, 10), 99], right=False, labels=names)
    assert groups_of(result, "age") == counted(frame, bands)
    assert groups_of(result, "town") == groups_of(run(frame, target="label"), "town")
    assert [column.name for column in rate_columns(result)] == ["x0", "x1", "town", "age"]


def test_an_ordinal_column_keeps_its_order_and_many_labels_are_folded(frame):
    order = ["low", "medium", "high", "extreme"]
    frame["risk"] = pd.Categorical(order * 100, order, ordered=True)
    frame["shop"] = [f"shop {number % 40}" for number in range(400)]
    result = run(frame, target="label")
    assert list(groups_of(result, "risk")) == order
    shops = groups_of(result, "shop")
    assert (len(shops), shops["Other (26 labels)"][1]) == (MOST_BANDS, 260)


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(("days", "period", "form"), [(1, "M", "%Y-%m"), (2, "Q", "%Y Q%q"), (9, "Y", "%Y")])
def test_dates_go_by_month_quarter_or_year(frame, days, period, form, as_text):
    dates = pd.Series(pd.date_range("1968-11-20", periods=400, freq=f"{days}D"))
    result = run(frame.assign(day=dates.dt.strftime("%d/%m/%Y") if as_text else dates), target="label")
    wanted = counted(frame, dates.dt.to_period(period).dt.strftime(form))
    assert list(groups_of(result, "day").items()) == list(wanted.items())


def test_the_class_is_the_smallest_unless_one_is_chosen():
    result = run(blobs([50, 10, 30]), target="label")
    assert class_rates_of(result, "x0").overall.hits == 10
    assert class_rates_of(result, "x0", class_name="c").overall.hits == 30


def test_a_table_with_no_target_says_what_to_do():
    rates = class_rates_of(run(blobs([20]).drop(columns="label"), guess_target=False), "x0")
    assert (rates.groups, len(rates.table())) == ([], 1)
    assert "Choose a target" in rates.caption.english


def fits(name, values):
    match name.replace(",", "").replace("∞", "inf").split():
        case ["Under", high]:
            return values < float(high)
        case [low, "or", "more"]:
            return values >= float(low)
        case [low, "to", high] if high.startswith("<"):
            return (values >= float(low)) & (values < float(high[1:]))
        case [low, "to", high]:
            return (values >= float(low)) & (values <= float(high))
        case [value]:
            return values == float(value)


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x,
        lambda x: x.round(1) / 10,
        lambda x: np.exp(3 * x),
        lambda x: np.exp(2 * x).round(),
        lambda x: np.maximum(x - 1.5, 0),
        lambda x: np.minimum(x + 1, 0),
        lambda x: np.where(abs(x) < 2.7, 7, x),
        lambda x: x * 4e307,
        lambda x: x * 1e-300,
        lambda x: 1e15 + (9 * x).round(),
        lambda x: np.where(abs(x) > 1, x * np.inf, x),
        lambda x: np.where(x > 0, np.nan, x),
        lambda x: x * np.inf,
        lambda x: x * np.nan,
        lambda x: x * 0,
    ],
)
def test_a_band_holds_exactly_the_values_that_its_name_says(change):
    values = change(np.random.default_rng(0).normal(size=3000))
    bands = number_bands(values)
    assert len(bands.names) <= MOST_BANDS
    assert ((bands.codes == -1) == np.isnan(values)).all()
    for code, name in enumerate(bands.names):
        assert (fits(english(name), values) == (bands.codes == code)).all(), name
