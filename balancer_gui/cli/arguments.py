"""The commands and their flags. It imports nothing of Balancer's, so that help comes at once."""

from argparse import ArgumentParser
from pathlib import Path

from .. import __version__

EVALUATION_FLAGS = (
    "model",
    "model_option",
    "compare",
    "skip_slow",
    "variant",
    "miss_cost",
    "min_recall",
    "repeats",
    "on_test",
    "predictions",
)
ALLOWANCES = (
    "already_balanced",
    "columns_unseen",
    "doubtful_codes",
    "empty_in_new_rows",
    "groups_overlap_in_time",
    "large_second_table",
    "missing_as_class",
    "non_answers",
    "percent_signs_mixed",
    "spellings_joined",
    "split_balanced_table",
    "subtotals",
    "swallowed_rows",
    "text_among_numbers",
    "uncalculated",
    "weighted_rows",
)
_EXAMPLE = (
    "example: balancer run churn.csv -o out.csv --target Churn --step smote k=5 --step min_max column=tenure"
)


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="balancer",
        description="Prepare a table, balance its classes and normalise it. balancer-gui opens the window.",
        epilog=_EXAMPLE,
        allow_abbrev=False,
    )
    root.add_argument("--version", action="version", version=f"Balancer {__version__}")
    choices = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        sub = choices.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(command=name)
        sub.add_argument("--built-ins-only", action="store_true", help="load no third-party plugin")
        sub.add_argument(
            "--traceback", action="store_true", help="show the calls that led to a plugin's error"
        )
        return sub

    methods = command("methods", "List the installed methods and their options.")
    _json(methods)
    methods.add_argument("--models", action="store_true", help="list the models of an evaluation instead")
    methods.add_argument("--formats", action="store_true", help="list the plugins' file formats instead")

    inspect = command("inspect", "Show how a table is read: its columns, classes and notes.")
    _table(inspect)
    _json(inspect)

    run = command("run", "Run steps on a table and write the result. With no steps, convert the file.")
    _table(run)
    _steps(run)
    _output(run)
    run.add_argument(
        "--provenance",
        action="store_true",
        help="add _row, _origin, _parent_1 and _parent_2, and keep IDs, dates and text beside new rows",
    )
    run.add_argument(
        "--weights", action="store_true", help="add _weight, which makes the classes weigh the same"
    )
    run.add_argument("--shuffle", action="store_true", help="mix the training rows, by the seed")
    run.add_argument("--test-output", type=Path, metavar="FILE", help="where the held-out rows go")
    run.add_argument(
        "--one-workbook", action="store_true", help="put the training rows, test rows and steps in one xlsx"
    )
    run.add_argument(
        "--save-recipe",
        type=Path,
        metavar="R.json",
        help="save the steps and what they learned, which is as private as the table",
    )
    run.add_argument(
        "--save-steps",
        type=Path,
        metavar="R.json",
        help="save the steps to share, with nothing learned from the rows",
    )
    run.add_argument("--report", type=Path, metavar="R.html", help="write a report, as .html or .pdf")
    run.add_argument("--evaluate", action="store_true", help="evaluate too, and put that in the report")
    _json(run)
    _evaluation(run)

    apply = command(
        "apply",
        "Use a saved recipe's steps on another file, with what they learned. No row is added or removed.",
    )
    apply.add_argument("recipe", type=Path, metavar="R.json", help="a saved recipe")
    _table(apply)
    _output(apply)
    apply.add_argument("--inverse", action="store_true", help="go back to the original units")

    evaluate = command(
        "evaluate", "Cross-validate the steps against no balancing, class weights and a moved threshold."
    )
    _table(evaluate)
    _steps(evaluate)
    _json(evaluate)
    _evaluation(evaluate)
    return root


def _json(sub: ArgumentParser) -> None:
    sub.add_argument("--json", action="store_true", help="print JSON")


def _table(sub: ArgumentParser) -> None:
    sub.add_argument(
        "file", type=Path, metavar="FILE", help="CSV, text, a workbook, Parquet, ARFF, SPSS, Stata or SAS"
    )
    add = sub.add_argument_group("table options (each is guessed if not given)").add_argument
    add("--target", metavar="COLUMN", help="the column that holds the classes")
    add("--no-target", action="store_true", help="do not guess a target")
    add("--role", action="append", default=[], metavar="COLUMN=ROLE", help="feature, target or carried")
    add(
        "--kind",
        action="append",
        default=[],
        metavar="COLUMN=KIND",
        help="number, integer, category, ordinal, text or date",
    )
    add(
        "--labels-in-order",
        action="append",
        default=[],
        nargs="+",
        metavar=("COLUMN", "LABEL"),
        help="make a column ordinal, with these labels from lowest to highest",
    )
    add(
        "--merge",
        action="append",
        default=[],
        nargs=3,
        metavar=("COLUMN", "LABEL", "INTO"),
        help="join two labels",
    )
    add(
        "--missing",
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="a value that means missing, such as insulin=0",
    )
    add(
        "--dates",
        action="append",
        default=[],
        metavar="COLUMN=ORDER",
        help="day-first or month-first, for a step that reads a date such as 01/02/2020",
    )
    add(
        "--spellings",
        action="append",
        default=[],
        metavar="COLUMN=CHOICE",
        help="merged or apart, for labels such as Yes and yes",
    )
    add(
        "--percent",
        action="append",
        default=[],
        metavar="COLUMN=CHOICE",
        help="yes if 5 and 5%% both mean 0.05, no if both mean 5",
    )
    add(
        "--allow",
        action="append",
        default=[],
        choices=ALLOWANCES,
        metavar="KIND",
        help="go on in spite of a question; its message names the kind",
    )
    add("--sheet", metavar="NAME", help="the workbook's sheet")
    add("--header-row", metavar="N", help="counted from 1; 0 if there is no header")
    add("--separator", metavar="CHAR", help="a character, or comma, semicolon, tab, bar or space")
    add("--quote", metavar="CHAR", help="the mark around cells: a character, or double, single or none")
    add("--escape", metavar="CHAR", help="the mark before a quote in a cell: a character, backslash or none")
    add("--decimal", action="append", default=[], metavar="[COLUMN=]MARK", help="point or comma, or . or ,")
    add("--encoding", metavar="NAME", help="such as utf-8, utf-16 or cp1250")
    add("--keep-all-rows", action="store_true", help="keep rows that look like units, totals or footnotes")
    add("--skip-hidden", action="store_true", help="leave out a worksheet's hidden rows and columns")


def _steps(sub: ArgumentParser) -> None:
    add = sub.add_argument_group("steps").add_argument
    add(
        "--step",
        action="append",
        default=[],
        nargs="+",
        metavar=("ID", "NAME=VALUE"),
        help="a method and its options (see 'balancer methods'); column=NAME picks its columns",
    )
    add("--model-ready", action="store_true", help="add the steps that leave only numbers, and no gaps")
    add("--recipe", type=Path, metavar="R.json", help="start from a saved recipe, and fit it afresh")
    add("--test-share", metavar="SHARE", help="hold out this share of the rows first, such as 0.2 or 20%%")
    add("--group", metavar="COLUMN", help="keep rows with one value in this column on one side")
    add("--no-group", action="store_true", help="split row by row, even if an ID repeats")
    add("--order-by", metavar="COLUMN", help="hold out the latest rows, and train folds on earlier ones")
    add("--in-order", action="store_true", help="the same, by the order of the file")
    add("--seed", metavar="N", help="the seed of every random draw (default 0)")


def _evaluation(sub: ArgumentParser) -> None:
    add = sub.add_argument_group("evaluation").add_argument
    add("--model", metavar="ID", help="linear (default), trees, neighbours, boosting, or a plugin's")
    add("--model-option", action="append", default=[], metavar="NAME=VALUE", help="see 'methods --models'")
    add("--compare", action="store_true", help="rank the recipe and all installed resamplers")
    add("--skip-slow", action="store_true", help="leave the slow resamplers out of that, as the window does")
    add("--variant", action="append", default=[], type=Path, metavar="R.json", help="compare its steps too")
    add("--miss-cost", metavar="N", help="choose the cut-off for a miss that costs N false alarms")
    add("--min-recall", metavar="SHARE", help="choose the cut-off that finds this share of the rare rows")
    add("--repeats", metavar="N", help="how often the folds are drawn (5 for a class under 500 rows, else 1)")
    add("--on-test", action="store_true", help="also train on all training rows, and score the held-out ones")
    add("--predictions", type=Path, metavar="FILE", help="write each held-out row's risk and predicted class")
    sub.add_argument(
        "--file-rows",
        action="store_true",
        help="give _row the row's number in FILE, as notes and the window do",
    )


def _output(sub: ArgumentParser) -> None:
    add = sub.add_argument_group("output").add_argument
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="its extension gives the format")
    add("--out-separator", default=",", metavar="CHAR", help="for CSV (default comma)")
    add("--out-decimal", default=".", metavar="MARK", help="for CSV and TSV (default point)")
    add("--for-excel", action="store_true", help="add the byte-order mark that Excel needs to read UTF-8")
    add(
        "--exact-text", action="store_true", help="put no apostrophe before text that a spreadsheet would run"
    )
    add("--keep-originals", action="store_true", help="keep each normalised column as NAME_original too")
