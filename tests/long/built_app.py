"""Whether the built app does all that the source does: `python -m tests.long.built_app dist/Balancer`.

The build leaves files out, and a missing one shows only when it is needed.
So this uses every method and format.
"""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from balancer_gui.cli import main
from balancer_gui.tables.formats import writable
from tests.members import STEPS, members
from tests.support import DATA, FAULTS, built_ins

PLUGIN = """
import io

import pandas as pd

from balancer_gui.api import Model, hookimpl


class Bayes(Model):
    id = "bayes"
    title = "Naive Bayes"

    def estimator(self, seed):
        from sklearn.naive_bayes import GaussianNB

        pd.read_parquet(io.BytesIO(pd.DataFrame({"a": [1]}).to_parquet()))
        return GaussianNB()


@hookimpl
def balancer_models():
    return [Bayes]
"""


def flags_of(step):
    options = (
        f"{name}={one if isinstance(one, str) else json.dumps(one)}" for name, one in step.options.items()
    )
    return ["--step", step.method, *options, *(f"column={name}" for name in step.columns or ())]


def commands():
    """Each prints something, or writes out.csv, that must be the same both ways."""
    run, evaluate = (
        ["run", "members.csv", "--target", "left"],
        ["evaluate", "members.csv", "--target", "left"],
    )
    yield ["methods", "--json"]
    for step in STEPS.values():
        yield [*run, "-o", "out.csv", *flags_of(step)]
    for entry in built_ins().of_kind("normaliser"):
        yield [*run, "-o", "out.csv", "--step", entry.id]
    yield [*evaluate, "--compare", "--repeats", "1"]
    for model in ("trees", "neighbours", "boosting", "bayes"):
        yield [*evaluate, "--step", "smote", "--model", model, "--repeats", "1"]
    for ending in (*writable(built_ins().formats), "csv.gz"):
        yield [*run, "-o", f"other.{ending}", "--step", "smote", "--save-recipe", "recipe.json"]
        yield ["apply", "recipe.json", f"other.{ending}", "-o", "out.csv"]
    for file in (DATA / "old-excel.xls", FAULTS / "hidden-rows.ods", FAULTS / "web-page.xls"):
        yield ["run", str(file), "-o", "out.csv"]
    for report in ("report.html", "report.pdf", "report.docx"):
        yield [*run, "-o", "out.csv", "--step", "smote", "--evaluate", "--report", report]


def from_source(words):
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.redirect_stderr(io.StringIO()):
        return main(words), printed.getvalue(), ""


def from_app(program, words):
    # With no PATH, it cannot borrow a library from the Python that runs this.
    env = os.environ | {"PATH": ""}
    ran = subprocess.run([program, *words], capture_output=True, encoding="utf-8", env=env, timeout=600)
    return ran.returncode, ran.stdout, ran.stderr


def outcome(folder, run):
    with contextlib.chdir(folder):
        (out := Path("out.csv")).unlink(missing_ok=True)
        status, printed, errors = run()
        return (status, printed, out.read_bytes() if out.exists() else None), errors


def check(program, desk):
    os.environ["BALANCER_HOME"] = str(desk)
    for name in ("plugins", "source", "app"):
        (desk / name).mkdir()
    (desk / "plugins" / "bayes.py").write_text(PLUGIN)
    for name in ("source", "app"):
        members().to_csv(desk / name / "members.csv", index=False)
    passed = failed = 0
    for words in commands():
        wanted, _ = outcome(desk / "source", lambda words=words: from_source(words))
        got, errors = outcome(desk / "app", lambda words=words: from_app(program, words))
        if got == wanted and got[0] == 0:
            passed += 1
        else:
            failed += 1
            print(
                f"balancer {' '.join(words)}\n  status {got[0]}, and {wanted[0]} from source\n{errors}",
                flush=True,
            )
    print(f"{passed} passed, {failed} failed")
    return failed


if __name__ == "__main__":
    found = shutil.which("balancer", path=Path(sys.argv[1]).absolute()) or sys.exit(
        "That folder holds no app."
    )
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(check(found, Path(temporary)) > 0)
