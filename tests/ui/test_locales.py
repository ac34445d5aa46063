"""The window, the command line and reports work in any locale, and write the same files."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import GYM
from tests.ui.whole_program import run_app

# Turkish and Azerbaijani capitalise i as İ. They and German write a decimal comma.
LOCALES = ["tr_TR", *(pytest.param(name, marks=pytest.mark.slow) for name in ("az_AZ", "de_DE", "C"))]
JOB = """
from pathlib import Path
from pytest import MonkeyPatch
import locale
assert locale.setlocale(locale.LC_CTYPE).startswith(os.environ["LC_ALL"]), "The locale did not take effect."
analyst.monkeypatch, folder = MonkeyPatch(), Path(os.environ["FOLDER"])
wait_until(lambda: analyst.result is not None)
analyst.settle()
analyst.add("smote")
analyst.add("min-max")
for tab in range(analyst.space.tabs.count()):
    analyst.tab(analyst.space.tabs.widget(tab))
for ending in ("csv", "arff"):
    analyst.export(folder / f"window.{ending}")
analyst.save_plot(folder / "window.svg")
analyst.will_choose(folder / "window.html")
analyst.save_report()
os._exit(0)
"""


def variables_for(locale, folder):
    """Compile the locale into a folder, which needs no root."""
    if locale == "C":
        return {"LC_ALL": "C"}
    if not (shutil.which("localedef") and Path("/usr/share/i18n/locales", locale).exists()):
        pytest.skip("the system's package 'locales' is not installed")
    subprocess.run(["localedef", "-i", locale, "-f", "UTF-8", folder / f"{locale}.UTF-8"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": f"{locale}.UTF-8"}


def written_under(variables, folder):
    folder.mkdir()
    variables = variables | {"BALANCER_HOME": str(folder / "home")}
    ran = run_app(JOB, GYM, FOLDER=str(folder), **variables)
    assert ran.returncode == 0, ran.stderr
    steps = [
        "--step",
        "compute",
        "name=İş",
        "formula=if(month([joined]) > 6, 1.5, min([age], 2.5))",
        "--step",
        "smote",
    ]
    outputs = ["-o", "command.csv", "--save-recipe", "command.json", "--report", "command.html"]
    command = [
        sys.executable,
        "-c",
        "from balancer_gui.cli import start; exit(start())",
        "run",
        GYM,
        *steps,
        *outputs,
    ]
    ran = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    files = {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}
    return files | {"window.svg": re.sub(rb"m[0-9a-f]{12}-", b"", files["window.svg"])}  # Its ids are random.


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return written_under({"LC_ALL": "C.UTF-8"}, tmp_path_factory.mktemp("usual") / "files")


@pytest.mark.slow
@pytest.mark.parametrize("locale", LOCALES)
def test_the_main_job_writes_the_same_files(locale, usual, tmp_path):
    written = written_under(variables_for(locale, tmp_path), tmp_path / "files")
    assert written.keys() == usual.keys()
    assert {"window.csv", "window.html", "command.csv", "command.html"} <= written.keys()
    assert [name for name in written if written[name] != usual[name]] == []
