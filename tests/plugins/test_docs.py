"""The pages about methods and plugins say what the code does."""

import re
import runpy
import sys

import numpy as np
import pandas as pd
import pytest

from balancer_gui import api
from balancer_gui.api.model import TrainedModel
from tests.support import ROOT, TWO_CLASSES, built_ins

DOCS = ROOT / "docs"
GUIDE = (DOCS / "writing-a-plugin.md").read_text(encoding="utf-8")
PLUGIN, CHECKS, _, KIN_OF_SMOTE, ON_LIST, MODEL, FORMAT = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)


def test_the_method_reference_is_fresh():
    fresh = runpy.run_path(str(DOCS / "make_method_reference.py"))["reference"]()
    assert (DOCS / "methods.md").read_text(encoding="utf-8") == fresh, "Run docs/make_method_reference.py"


def test_the_advice_covers_every_method():
    page = (DOCS / "choosing-a-method.md").read_text(encoding="utf-8")
    assert [method for method in built_ins().entries if f"`{method}`" not in page] == []


def test_the_guide_lists_exactly_the_public_names():
    first_cells = re.findall(r"^\| (`.*?`) \|", GUIDE, re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", " ".join(first_cells))) == sorted(api.__all__)


def test_the_guides_code_runs(plugin_folder, balancer, tmp_path, monkeypatch):
    (plugin_folder / "my_methods.py").write_text(PLUGIN)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_bytes(TWO_CLASSES.read_bytes())
    balancer(*re.search(r"`balancer (run .*?)`", GUIDE)[1].split())
    table = pd.read_csv("out.csv")
    assert table["LABEL"].value_counts().to_dict() == {"A": 12, "B": 11}
    assert table["X_missing"].tolist() == [0] * 23
    given = pd.read_csv(TWO_CLASSES)["X"]
    assert table["X"][:20].tolist() == pytest.approx(
        ((given - given.mean()) / given.std(ddof=0) ** 0.5).tolist()
    )

    monkeypatch.syspath_prepend(plugin_folder)
    try:
        exec(CHECKS, {})
    finally:
        sys.modules.pop("my_methods", None)


def test_the_guides_format_writes_and_opens_a_file(plugin_folder, balancer, tmp_path):
    (path := plugin_folder / "lines.py").write_text(FORMAT)
    api.check_method(runpy.run_path(str(path))["JsonLines"]())
    balancer("run", TWO_CLASSES, "-o", tmp_path / "t.jsonl")
    balancer("run", tmp_path / "t.jsonl", "-o", tmp_path / "t.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), pd.read_csv(TWO_CLASSES))


@pytest.mark.slow
def test_the_guides_model_is_saved_and_explained(tmp_path):
    (path := tmp_path / "extra.py").write_text(MODEL)
    model = runpy.run_path(str(path))["ExtraTrees"]()
    api.check_method(model)
    features = np.random.default_rng(0).normal(size=(200, 3))
    labels = (features[:, 1] > 0).astype(int)
    stored = TrainedModel(model, features, labels, 2, 0).stored(features)
    assert stored.contributions(features, labels).mean(axis=0).argmax() == 1


def test_the_guides_kin_of_smote_passes_the_kit(tmp_path):
    (path := tmp_path / "kin.py").write_text(KIN_OF_SMOTE)
    assert api.check_method(runpy.run_path(str(path))["SaferSmote"]()) is None


def test_the_guides_step_reads_another_table(plugin_folder, command, tmp_path, monkeypatch):
    (path := plugin_folder / "on_list.py").write_text(ON_LIST)
    api.check_method(runpy.run_path(str(path))["OnList"](table="blocked", key="id"))
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"card": ["a1", "b2", "c3"], "amount": [5, 6, 7]}).to_csv("in.csv", index=False)
    pd.DataFrame({"card": ["b2", "z9"], "year": [2020, 2021]}).to_csv("blocked.csv", index=False)
    line = "run in.csv -o out.csv --table blocked=blocked.csv --step on_list table=blocked"
    assert "[Use 'card': key=card]" in command(line, status=1).err
    assert "1 of 3 rows" in command(f"{line} key=card").err
    assert pd.read_csv("out.csv")["on_blocked"].tolist() == [0, 1, 0]
