"""Defines the commands and their options for argparse. It imports little, so that help comes at once."""

from argparse import ArgumentParser, _ActionsContainer
from pathlib import Path
from typing import Any

from .. import __version__
from ..languages import translate as _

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
_EXAMPLE = "balancer run churn.csv -o out.csv --target Churn --step smote k=5 --step min_max column=tenure"


class _Flags:
    """Adds options to a command, or to one group of its options."""

    def __init__(self, container: _ActionsContainer) -> None:
        self._container = container

    def group(self, title: str) -> "_Flags":
        return _Flags(self._container.add_argument_group(title))

    def switch(self, name: str, text: str) -> None:
        self._add(name, text, action="store_true")

    def value(self, name: str, metavar: str, text: str, **settings: Any) -> None:
        self._add(name, text, metavar=metavar, **settings)

    def path(self, name: str, metavar: str, text: str, **settings: Any) -> None:
        self._add(name, text, metavar=metavar, type=Path, **settings)

    def repeated(self, name: str, metavar: str | tuple[str, ...], text: str, **settings: Any) -> None:
        self._add(name, text, metavar=metavar, action="append", default=[], **settings)

    def _add(self, names: str, text: str, **settings: Any) -> None:
        self._container.add_argument(*names.split(), help=text.replace("%", "%%"), **settings)


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="balancer",
        description=_(
            "Prepare a table, balance its classes and normalise it. balancer-gui opens the window."
        ),
        epilog=f"{_('example')}: {_EXAMPLE}",
        allow_abbrev=False,
    )
    root.add_argument("--version", action="version", version=f"Balancer {__version__}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> _Flags:
        subparser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        subparser.set_defaults(command=name)
        flags = _Flags(subparser)
        flags.switch("--built-ins-only", _("load no third-party plugin"))
        flags.switch("--traceback", _("show the calls that led to a plugin's error"))
        return flags

    methods = command("methods", _("List the installed methods and their options."))
    methods.switch("--json", _("print JSON"))
    methods.switch("--models", _("list the models of an evaluation instead"))
    methods.switch("--formats", _("list the plugins' file formats instead"))

    inspect = command("inspect", _("Show how a table is read: its columns, classes and notes."))
    _add_table_flags(inspect)
    inspect.switch("--json", _("print JSON"))

    run = command("run", _("Run steps on a table and write the result. With no steps, convert the file."))
    _add_table_flags(run)
    _add_step_flags(run)
    _add_output_flags(run)
    _add_run_flags(run)
    _add_evaluation_flags(run)

    apply = command(
        "apply",
        _("Use a saved recipe's steps on another file, with what they learned. No row is added or removed."),
    )
    apply.path("recipe", "R.json", _("a saved recipe"))
    _add_table_flags(apply)
    _add_output_flags(apply)
    apply.switch("--inverse", _("go back to the original units"))

    evaluate = command(
        "evaluate", _("Cross-validate the steps against no balancing, class weights and a moved threshold.")
    )
    _add_table_flags(evaluate)
    _add_step_flags(evaluate)
    evaluate.switch("--json", _("print JSON"))
    _add_evaluation_flags(evaluate)
    return root


def _add_run_flags(flags: _Flags) -> None:
    flags.switch(
        "--provenance",
        _("add _row, _origin, _parent_1 and _parent_2, and keep IDs, dates and text beside new rows"),
    )
    flags.switch("--weights", _("add _weight, which makes the classes weigh the same"))
    flags.switch("--shuffle", _("mix the training rows, by the seed"))
    flags.path("--test-output", "FILE", _("where the held-out rows go"))
    flags.switch("--one-workbook", _("put the training rows, test rows and steps in one xlsx"))
    flags.path(
        "--save-recipe", "R.json", _("save the steps and what they learned, which is as private as the table")
    )
    flags.path("--save-steps", "R.json", _("save the steps to share, with nothing learned from the rows"))
    flags.path("--report", "R.html", _("write a report, as .html or .pdf"))
    flags.switch("--evaluate", _("evaluate too, and put that in the report"))
    flags.switch("--json", _("print JSON"))


def _add_table_flags(command: _Flags) -> None:
    command.path("file", "FILE", _("CSV, text, a workbook, Parquet, ARFF, SPSS, Stata or SAS"))
    flags = command.group(_("table options (each is guessed if not given)"))
    flags.value("--target", "COLUMN", _("the column that holds the classes"))
    flags.switch("--no-target", _("do not guess a target"))
    flags.repeated("--role", "COLUMN=ROLE", _("feature, target or carried"))
    flags.repeated("--kind", "COLUMN=KIND", _("number, integer, category, ordinal, text or date"))
    flags.repeated(
        "--labels-in-order",
        ("COLUMN", "LABEL"),
        _("make a column ordinal, with these labels from lowest to highest"),
        nargs="+",
    )
    flags.repeated("--merge", ("COLUMN", "LABEL", "INTO"), _("join two labels"), nargs=3)
    flags.repeated("--missing", "COLUMN=VALUE", _("a value that means missing, such as insulin=0"))
    flags.repeated(
        "--dates",
        "COLUMN=ORDER",
        _("day-first or month-first, for a step that reads a date such as 01/02/2020"),
    )
    flags.repeated("--spellings", "COLUMN=CHOICE", _("merged or apart, for labels such as Yes and yes"))
    flags.repeated("--percent", "COLUMN=CHOICE", _("yes if 5 and 5% both mean 0.05, no if both mean 5"))
    flags.repeated(
        "--allow", "KIND", _("go on in spite of a question; its message names the kind"), choices=ALLOWANCES
    )
    flags.value("--sheet", "NAME", _("the workbook's sheet"))
    flags.value("--header-row", "N", _("counted from 1; 0 if there is no header"))
    flags.value("--separator", "CHAR", _("a character, or comma, semicolon, tab, bar or space"))
    flags.value("--quote", "CHAR", _("the mark around cells: a character, or double, single or none"))
    flags.value("--escape", "CHAR", _("the mark before a quote in a cell: a character, backslash or none"))
    flags.repeated("--decimal", "[COLUMN=]MARK", _("point or comma, or . or ,"))
    flags.value("--encoding", "NAME", _("such as utf-8, utf-16 or cp1250"))
    flags.switch("--keep-all-rows", _("keep rows that look like units, totals or footnotes"))
    flags.switch("--skip-hidden", _("leave out a worksheet's hidden rows and columns"))


def _add_step_flags(command: _Flags) -> None:
    flags = command.group(_("steps"))
    flags.repeated(
        "--step",
        ("ID", "NAME=VALUE"),
        _("a method and its options (see 'balancer methods'); column=NAME picks its columns"),
        nargs="+",
    )
    flags.switch("--model-ready", _("add the steps that leave only numbers, and no gaps"))
    flags.path("--recipe", "R.json", _("start from a saved recipe, and fit it afresh"))
    flags.value("--test-share", "SHARE", _("hold out this share of the rows first, such as 0.2 or 20%"))
    flags.value("--group", "COLUMN", _("keep rows with one value in this column on one side"))
    flags.switch("--no-group", _("split row by row, even if an ID repeats"))
    flags.value("--order-by", "COLUMN", _("hold out the latest rows, and train folds on earlier ones"))
    flags.switch("--in-order", _("the same, by the order of the file"))
    flags.value("--seed", "N", _("the seed of every random draw (default 0)"))


def _add_evaluation_flags(command: _Flags) -> None:
    flags = command.group(_("evaluation"))
    flags.value("--model", "ID", _("linear (default), trees, neighbours, boosting, or a plugin's"))
    flags.repeated("--model-option", "NAME=VALUE", _("see 'methods --models'"))
    flags.switch("--compare", _("rank the recipe and all installed resamplers"))
    flags.switch("--skip-slow", _("leave the slow resamplers out of that, as the window does"))
    flags.repeated("--variant", "R.json", _("compare its steps too"), type=Path)
    flags.value("--miss-cost", "N", _("choose the cut-off for a miss that costs N false alarms"))
    flags.value("--min-recall", "SHARE", _("choose the cut-off that finds this share of the rare rows"))
    flags.value("--repeats", "N", _("how often the folds are drawn (5 for a class under 500 rows, else 1)"))
    flags.switch("--on-test", _("also train on all training rows, and score the held-out ones"))
    flags.path("--predictions", "FILE", _("write each held-out row's risk and predicted class"))
    command.switch("--file-rows", _("give _row the row's number in FILE, as notes and the window do"))


def _add_output_flags(command: _Flags) -> None:
    flags = command.group(_("output"))
    flags.path("-o --output", "OUT", _("its extension gives the format"), required=True)
    flags.value("--out-separator", "CHAR", _("for CSV (default comma)"), default=",")
    flags.value("--out-decimal", "MARK", _("for CSV and TSV (default point)"), default=".")
    flags.switch("--for-excel", _("add the byte-order mark that Excel needs to read UTF-8"))
    flags.switch("--exact-text", _("put no apostrophe before text that a spreadsheet would run"))
    flags.switch("--keep-originals", _("keep each normalised column as NAME_original too"))
