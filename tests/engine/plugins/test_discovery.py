"""Other people's plugins: where they are found, what the host does for them, and how they fail."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Recipe
from balancer_gui.api import Refusal
from balancer_gui.engine.plugins.discovery import discover
from tests.support import TWO_CLASSES, blobs, built_ins, exported, run, step, told

GOOD = """
from balancer_gui.api import *

class Repeat(Resampler):
    id = "NAME"
    title = "Repeat"

    def resample(self, rows, context):
        return Change(added=[NewRows(numbers=rows.numbers, labels=rows.labels, parents=range(len(rows)))])

@hookimpl
def balancer_resamplers():
    return [Repeat]
"""
BAD = GOOD.replace("NAME", "bad")
AT_LOADING = {
    "syntax error": ("def (", "SyntaxError"),
    "missing import": ("import no_such_package", "needs the library 'no_such_package'"),
    "a later api": ("from balancer_gui.api import Unheard", "needs a later version of Balancer"),
    "exit": ("import sys; sys.exit(3)", "sys.exit"),
    "own base exception": ("class Stop(BaseException): ...\nraise Stop('now')", "Stop: now"),
    "unprintable error": ("class Odd(Exception):\n  __str__ = None\nraise Odd", "Odd"),
    "not text": ("\0", "failed to load"),
    "raising hook": (BAD.replace("return [Repeat]", "raise KeyError('oops')"), "KeyError: 'oops'"),
    "misspelt hook": (BAD.replace("_resamplers", "_resampler"), "balancer_resampler"),
    "no decorator": (BAD.replace("@hookimpl", ""), "has no methods"),
    "wrong hook": (BAD.replace("_resamplers", "_normalisers"), "not a subclass of Normaliser"),
    "unsupported option": (BAD.replace("    title", "    sizes: list[int] = []\n    title"), "'sizes'"),
    "an instance": (BAD.replace("[Repeat]", "[Repeat()]"), "must return the class"),
    "a typed title": (BAD.replace("title =", "title: str ="), "leave the type out"),
    "no default": (BAD.replace("    title", "    size: int\n    title"), "'size' has no default"),
}
AT_RUNNING = {
    "not a change": ("return 5", "invalid result: resample returned int"),
    "wrong width": ("return Change(added=[NewRows(numbers=[[1]], labels=[0])])", "`numbers` has the shape"),
    "ragged": ("return Change(added=[NewRows(numbers=[[1], [1, 2]], labels=[0, 0])])", "`numbers`"),
    "unknown row": ("return Change(dropped=[99])", "`dropped` holds values outside"),
    "raises": ("1 / 0", "ZeroDivisionError"),
    "exits": ("raise SystemExit", "sys.exit"),
    "own base exception": ("raise GeneratorExit", "GeneratorExit"),
    "writes to its input": ("rows.numbers[0] = 0", "read-only"),
}


@pytest.fixture
def good(plugin_folder):
    (plugin_folder / "good.py").write_text(GOOD.replace("NAME", "good"))
    return plugin_folder


def ids(ran):
    return {method["id"] for method in json.loads(ran.out)}


@pytest.mark.parametrize(("code", "reason"), AT_LOADING.values(), ids=AT_LOADING)
def test_a_plugin_that_fails_to_load_is_named_and_the_rest_work(code, reason, good, balancer, tmp_path):
    (good / "bad.py").write_text(code)
    ran = balancer("methods", "--json")
    assert ids(ran) == {*built_ins().entries, "good"}
    assert "Plugin 'bad.py'" in ran.err
    assert reason in " ".join(ran.err.split())
    balancer("run", TWO_CLASSES, "-o", tmp_path / "out.csv", "--step", "smote", "--step", "good")
    assert len(pd.read_csv(tmp_path / "out.csv")) == 48


def test_of_two_plugins_with_one_id_the_later_is_named(good, balancer):
    (good / "later.py").write_text(GOOD.replace("NAME", "good"))
    printed = " ".join(balancer("methods").err.split())
    assert "Plugin 'later.py'" in printed
    assert "'good' is taken by the plugin 'good.py'" in printed


@pytest.mark.parametrize(("line", "reason"), AT_RUNNING.values(), ids=AT_RUNNING)
def test_a_plugin_that_fails_while_running_is_named_and_the_rest_work(line, reason, good, balancer, tmp_path):
    (good / "bad.py").write_text(BAD.replace("return Change", f"{line}\n        return Change"))
    result = run(TWO_CLASSES, step("bad"), step("good"), catalogue=discover(good))
    assert "The plugin 'bad.py'" in result.outcomes[0].error.english
    assert reason in result.outcomes[0].error.english
    assert len(result.last) == 40
    ran = balancer("run", TWO_CLASSES, "-o", tmp_path / "out.csv", "--step", "bad", status=1)
    assert "'bad.py'" in ran.err
    assert "Traceback" not in ran.err
    assert not (tmp_path / "out.csv").exists()


def test_built_ins_only_runs_no_other_code(good, balancer):
    (good / "bad.py").write_text("1 / 0")
    ran = balancer("methods", "--json", "--built-ins-only")
    assert (ids(ran), ran.err) == (set(built_ins().entries), "")


def test_a_variable_names_another_folder(good, balancer, tmp_path, monkeypatch):
    (tmp_path / "other.py").write_text(GOOD.replace("NAME", "other"))
    monkeypatch.setenv("BALANCER_PLUGINS", str(tmp_path))
    assert ids(balancer("methods", "--json")) - set(built_ins().entries) == {"other"}


@pytest.mark.parametrize("variable", ["", "no/such/folder"])
def test_the_working_folder_is_never_searched(variable, balancer, tmp_path, monkeypatch):
    (tmp_path / "plugins").mkdir()
    for folder in (tmp_path, tmp_path / "plugins"):
        (folder / "stray.py").write_text(GOOD.replace("NAME", "stray"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BALANCER_PLUGINS", variable)
    assert ids(balancer("methods", "--json")) == set(built_ins().entries)


def test_a_reload_sees_an_edit_and_a_plugin_can_be_switched_off(good):
    assert "good" in discover(good).entries
    (good / "good.py").write_text(GOOD.replace("NAME", "fine"))
    assert set(discover(good).entries) - set(built_ins().entries) == {"fine"}
    assert set(discover(good, ["good.py"]).entries) == set(built_ins().entries)


def test_the_host_restores_categories_and_missing_values_for_a_simple_plugin(good):
    frame = blobs([9, 3]).assign(colour=["red", "blue"] * 6)[["x0", "x1", "colour", "label"]]
    frame.loc[2, "x0"] = np.nan
    result = run(frame, step("good"), catalogue=discover(good))
    pd.testing.assert_frame_equal(exported(result, False), pd.concat([frame, frame], ignore_index=True))
    assert "ignores 'colour'" in told(result)
    assert "column mean in 'x0'" in told(result)
    (good / "good.py").write_text(GOOD.replace("NAME", "good").replace(", parents=range(len(rows))", ""))
    result = run(frame, step("good"), catalogue=discover(good))
    pd.testing.assert_frame_equal(exported(result, False), pd.concat([frame, frame], ignore_index=True))
    assert "an original row for 12 synthetic rows, so the nearest real row of the same class" in told(result)


def test_an_error_gives_the_plugins_own_line_and_on_request_the_calls(good, balancer, tmp_path):
    lines = "import json\ndef parse():\n    return json.loads('{')"
    (good / "bad.py").write_text(lines + BAD.replace("return Change", "parse()\n        return Change"))
    command = ("run", TWO_CLASSES, "-o", tmp_path / "out.csv", "--step", "bad")
    brief = balancer(*command, status=1).err
    assert "(bad.py, line 3)." in brief
    assert brief.endswith("[--traceback]\n")
    whole = balancer(*command, "--traceback", status=1).err
    assert re.search(
        r'Traceback.*bad.py", line 11, in resample.*line 3, in parse.*decoder.py', whole, re.DOTALL
    )
    assert balancer(*command, status=1).err == brief
    (good / "bad.py").write_text("\n\n1 / 0")
    assert "division by zero (bad.py, line 3)" in balancer("methods").err
    assert "Traceback" in balancer("methods", "--traceback").err


@pytest.mark.parametrize("name", ["smote", "svm_smote", "resize", "one_hot"])
def test_a_plugin_keeps_an_id_that_a_built_in_has(name, good):
    (good / "mine.py").write_text(GOOD.replace("NAME", name))
    result = run(TWO_CLASSES, step(name), catalogue=(catalogue := discover(good)))
    assert len(result.last) == 40
    assert (
        "from the plugin 'mine.py'. To use the built-in method, switch that plugin off"
        in catalogue.notes[0].text
    )


def test_a_built_in_does_not_stand_in_for_an_absent_normaliser_with_its_id(balancer, tmp_path):
    out = tmp_path / "out.csv"
    recipe = tmp_path / "r.json"
    fitted = {"ranges": {"X": [1, 2]}, "state": {}}
    recipe.write_text(
        json.dumps({"format_version": 2, "steps": [{"method": "resize", "options": {}, "fitted": fitted}]})
    )
    for command in (("apply", recipe, TWO_CLASSES), ("run", TWO_CLASSES, "--recipe", recipe)):
        assert "'resize' comes from a third party's plugin" in balancer(*command, "-o", out, status=1).err
    with pytest.raises(Refusal, match="comes from a third party's plugin"):
        Recipe.load(recipe).run(pd.read_csv(TWO_CLASSES))


def test_a_long_wait_is_told_at_once_and_only_once(good, balancer, tmp_path):
    waits = "context.expect(30); context.expect(700); context.expect(720); 1 / 0; "
    (good / "bad.py").write_text(BAD.replace("return Change", waits + "return Change"))
    ran = balancer("run", TWO_CLASSES, "-o", tmp_path / "out.csv", "--step", "bad", status=1)
    assert ran.err.splitlines()[:-1] == [
        "note: Repeat may take about 10 minutes, because the table is large. Press Ctrl+C to stop."
    ]


def test_a_package_is_found_by_its_entry_point_beside_a_broken_one(balancer, tmp_path, monkeypatch):
    record = tmp_path / "from_pip-0.1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: from-pip\nVersion: 0.1.0\n")
    (record / "entry_points.txt").write_text("[balancer_gui]\nabsent = no_such_module\nmine = from_pip")
    (tmp_path / "from_pip.py").write_text(GOOD.replace("NAME", "good"))
    monkeypatch.syspath_prepend(tmp_path)
    ran = balancer("run", TWO_CLASSES, "-o", tmp_path / "out.csv", "--step", "good")
    assert "Plugin 'absent'" in ran.err
    assert len(pd.read_csv(tmp_path / "out.csv")) == 40
    assert ids(balancer("methods", "--json", "--built-ins-only")) == set(built_ins().entries)
