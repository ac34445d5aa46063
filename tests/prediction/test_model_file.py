"""A model file that is damaged in any way is refused, or gives the same risks."""

import io
import json
import pickle
import zipfile
from functools import cache

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancer_gui import Predictor
from balancer_gui.messages import Refusal
from balancer_gui.prediction import model_file
from balancer_gui.prediction.model_file import SavedModel
from tests.prediction.customers import customers, trained
from tests.support import step

NEW = customers(20, seed=1).drop(columns="churn")
pytestmark = pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")


@cache
def file_of(model):
    return trained(customers(200), step("min_max"), model=model, target="churn").to_bytes()


def predictions(data):
    return Predictor(SavedModel.from_file(io.BytesIO(data))).predict(NEW, reasons=2)


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def with_json(data, change):
    members = members_of(data)
    contents = json.loads(members["model.json"])
    change(contents)
    return zipped(members | {"model.json": json.dumps(contents)})


@pytest.mark.slow
@settings(max_examples=300)
@given(st.sampled_from(["linear", "tree"]), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=8))
def test_damaged_bytes_give_a_refusal_or_the_same_risks(model, place, cut, put):
    data = file_of(model)
    at = int(place * len(data))
    try:
        found = predictions(data[:at] + put + data[at + (len(put) if cut % 2 else cut) :])
    except Refusal as refusal:
        said = str(refusal.message)
    else:
        pd.testing.assert_frame_equal(found, predictions(data))
        return
    assert "is damaged" in said or "over the limit" in said


def places_in(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    return [place for key, child in children for place in [(*path, key), *places_in(child, (*path, key))]]


@settings(max_examples=200)
@given(st.randoms(), st.sampled_from([None, -1, 0, 10**30, 1e308, float("nan"), "x", [], {}, [[1]], True]))
def test_an_edited_file_gives_a_refusal_or_risks_but_never_a_crash(random, value):
    def edit(contents):
        *parents, last = random.choice(places_in(contents))
        for key in parents:
            contents = contents[key]
        contents[last] = value

    try:
        found = predictions(with_json(file_of("tree"), edit))
    except Refusal:
        return
    assert "_risk" not in found or found["_risk"].between(0, 1).all()


def test_a_later_format_says_to_update():
    with pytest.raises(Refusal, match="Update Balancer"):
        predictions(with_json(file_of("linear"), lambda contents: contents.update(format_version=2)))


def test_an_oversized_file_is_refused_before_it_is_unpacked(monkeypatch):
    data = zipped(members_of(file_of("linear")) | {"arrays/big": bytes(2**21)})
    monkeypatch.setattr(model_file, "_MOST_BYTES", 2**20)
    with pytest.raises(Refusal, match="over the limit"):
        predictions(data)


def test_a_pickle_is_not_a_model():
    with pytest.raises(Refusal, match="not a Balancer model"):
        predictions(pickle.dumps(np.arange(3)))


def test_the_same_training_gives_the_same_file():
    assert file_of("linear") == file_of.__wrapped__("linear")


def test_dask_partitions_give_the_same_predictions():
    predictor = pickle.loads(pickle.dumps(Predictor(SavedModel.from_file(io.BytesIO(file_of("linear"))))))
    frame = NEW.set_axis(range(100, 120))
    whole = predictor.predict(frame, reasons=1)
    assert whole.index.equals(frame.index)
    parts = dd.from_pandas(frame, npartitions=3).map_partitions(predictor.predict, reasons=1).compute()
    pd.testing.assert_frame_equal(parts, whole, check_dtype=False)
