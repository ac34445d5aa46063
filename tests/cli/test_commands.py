import base64
import json
import os
import re
import subprocess
import sys

import pandas as pd
import pytest

from tests.support import DATA, GYM, TWO_CLASSES

PROGRAM = [sys.executable, "-c", "import sys; from balancer_gui.cli import start; sys.exit(start())"]


def test_methods_lists_what_the_plugins_declare(balancer):
    smote = next(entry for entry in json.loads(balancer("methods", "--json").out) if entry["id"] == "smote")
    assert (smote["kind"], smote["title"], smote["options"]["k"]["default"]) == ("resampler", "SMOTE", 5)
    assert re.search(r"placement=line +line or box", balancer("methods").out)


def test_inspect_tells_columns_classes_and_notes(balancer):
    told = json.loads(
        balancer("inspect", GYM, "--json", "--role", "spent=carried", "--kind", "months=number").out
    )
    columns = {column.pop("name"): tuple(column.values()) for column in told["columns"]}
    assert (told["rows"], told["classes"]) == (2000, {"no": 1800, "yes": 200})
    assert columns["age"] == ("integer", "feature", pd.read_csv(GYM)["age"].isna().sum())
    assert [columns[name][:2] for name in ("member_id", "joined", "has_trainer", "months", "spent")] == [
        *[("text", "carried"), ("date", "carried"), ("category", "feature")],
        *[("number", "feature"), ("number", "carried")],
    ]
    assert any("guessed that column 'left' is the target" in note for note in told["notes"])


def test_provenance_and_originals(balancer, tmp_path):
    steps = ("--step", "min_max", "column=X", "--step", "smote", "amount=100%")
    ran = balancer("run", TWO_CLASSES, "-o", tmp_path / "o.csv", *steps, "--provenance", "--keep-originals")
    written = pd.read_csv(tmp_path / "o.csv")
    assert list(written) == ["X", "Y", "LABEL", "X_original", "_row", "_origin", "_parent_1", "_parent_2"]
    assert written["_row"].tolist() == list(range(1, 29))
    assert written["_origin"].tolist() == ["real"] * 20 + ["synthetic"] * 8
    assert written["_parent_1"].dropna().tolist() == list(range(13, 21))
    assert written["X_original"].tolist() == pytest.approx((2000 + 26000 * written["X"]).tolist())
    assert "only for training" in ran.err


def test_with_no_steps_the_file_is_converted(balancer, tmp_path):
    assert "only for training" not in balancer("run", TWO_CLASSES, "-o", tmp_path / "o.tsv").err
    assert (tmp_path / "o.tsv").read_text() == TWO_CLASSES.read_text().replace(",", "\t")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--step smote k=0", "k cannot be 0"),
        ("--step smote kk=1", "The options are amount, k"),
        ("--step smot", "Did you mean 'smote'"),
        ("--step smote amount=2", "a ratio above 0 and up to 1"),
        ("--step smote amount=99999999999%", "(500 million cells)"),
        ("--step smote --no-target", "needs a target"),
        ("--step smote --role X=carried --role Y=carried", "needs at least one feature"),
        ("--step min_max column=Z", "no column 'Z'"),
        ("--step min_max low=2", "Set 'low' (New minimum) below 'high'"),
        ("--target label", "Did you mean 'LABEL'"),
        ("--seed -1", "--seed cannot be -1"),
        ("--test-share 0.2", "Add --test-output"),
        ("--test-share 20 --test-output t.csv", "between 0 and 1"),
        ("--test-share 0.2 --test-output o.csv", "the test file have the same name"),
        ("--test-output t.csv", "Add --test-share"),
        ("--group X", "Add --test-share"),
        ("--save-recipe o.csv", "a different name"),
        ("--report absent/r.html", "folder does not exist"),
        ("--recipe absent.json", "Cannot open the recipe"),
        ("-o o.doc", "Cannot choose a format"),
        ("-o source.csv", "never overwrites"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(balancer, tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "source.csv").write_bytes(TWO_CLASSES.read_bytes())
    (message,) = balancer("run", "source.csv", "-o", "o.csv", *flags.split(), status=1).err.splitlines()
    assert cause in message
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [
        ("source.csv", TWO_CLASSES.read_bytes())
    ]


def test_no_header_is_a_flag_too(balancer):
    assert (
        json.loads(balancer("inspect", DATA / "five-values.csv", "--header-row", "0", "--json").out)["rows"]
        == 6
    )


@pytest.mark.slow
def test_a_report_needs_no_display_and_holds_all_it_shows(tmp_path):
    bare = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    arguments = [
        "run",
        GYM,
        "-o",
        "o.csv",
        "--step",
        "smote",
        "k=3",
        "--step",
        "min_max",
        "--report",
        "r.html",
    ]
    script = "import sys; from balancer_gui.cli import main; sys.exit(main())"
    subprocess.run([sys.executable, "-c", script, *arguments], cwd=tmp_path, env=bare, check=True)
    report = (tmp_path / "r.html").read_text("utf-8")
    sources = re.findall(r'(?:src|href)="(.*?)"', report)
    assert [base64.b64decode(source.removeprefix("data:image/png;base64,"))[:4] for source in sources] == [
        b"\x89PNG"
    ] * 8
    for part in (
        "k=3",
        "added 1,600 synthetic rows, which gave 3,600 rows",
        '<td>months</td><td class="figures">1</td><td class="figures">71</td>',
        "Category frequencies",
    ):
        assert part in report


def test_a_copys_original_is_its_parents_cell(balancer, tmp_path):
    balancer(
        "run",
        GYM,
        "-o",
        tmp_path / "o.csv",
        "--step",
        "binning",
        "--step",
        "random_over",
        "--provenance",
        "--keep-originals",
    )
    written = pd.read_csv(tmp_path / "o.csv").set_index("_row")
    assert (
        written["spent_original"][2000:].tolist()
        == written["spent_original"][written["_parent_1"].dropna()].tolist()
    )


@pytest.mark.slow
def test_a_file_that_a_plugin_leaves_open_is_still_written_at_the_exit(plugin_folder, tmp_path):
    log = tmp_path / "log.txt"
    (plugin_folder / "keeps_a_log.py").write_text(
        f"LOG = open({str(log)!r}, 'w')\nLOG.write('kept')\ndef f(): ..."
    )
    subprocess.run([*PROGRAM, "inspect", GYM], check=True, capture_output=True)
    assert log.read_text() == "kept"


@pytest.mark.slow
def test_a_reader_that_has_seen_enough_is_no_fault():
    command = [*PROGRAM, "methods", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.slow
def test_output_that_goes_to_a_file_keeps_every_letter(tmp_path):
    (path := tmp_path / "t.csv").write_text("yaş,sınıf\n1,a\n2,a\n3,b\n", "utf-8")
    assert (
        "yaş" in subprocess.run([*PROGRAM, "inspect", path], capture_output=True, check=True).stdout.decode()
    )


def test_inspect_calls_a_column_not_used_where_json_keeps_the_released_role(balancer):
    assert re.search(r"member_id +text +not used", balancer("inspect", GYM).out)


def test_json_keeps_the_released_name_of_the_test_set_step(balancer, tmp_path):
    files = ["-o", tmp_path / "train.csv", "--test-output", tmp_path / "test.csv"]
    ran = balancer("run", GYM, *files, "--test-share", "2.5%", "--json")
    steps = {note["kind"]: note["step"] for note in json.loads(ran.out)["note_data"]}
    assert steps["few_rare_test_rows"] == "Hold-out"
    assert "Test set: Class 'yes' has only 5 test rows" in ran.err
