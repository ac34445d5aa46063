"""Defines the commands and their options for argparse. It imports little, so that help comes at once."""

from argparse import ArgumentParser, _ActionsContainer
from pathlib import Path
from typing import Any

from ..languages import available_languages
from ..languages import translate as _
from ..version import __version__

EVALUATION_FLAGS = (
    "model",
    "model_option",
    "compare",
    "skip_slow",
    "variant",
    "miss_cost",
    "min_recall",
    "flag_share",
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
    "leak",
    "missing_as_class",
    "no_key_matches",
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
REPORT_SECTIONS = ("summary", "methods", "rows", "descriptives", "figures", "models", "appendix")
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
            "Prepare a table, balance its classes and normalise it. To open the window, run balancer-gui."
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
        flags.switch("--built-ins-only", _("do not load third-party plugins"))
        flags.switch("--traceback", _("show the Python traceback when a plugin fails"))
        return flags

    methods = command("methods", _("List the installed methods and their options."))
    methods.switch("--json", _("print the result as JSON"))
    methods.switch("--models", _("list the models for evaluation instead"))
    methods.switch("--formats", _("list the file formats that plugins add instead"))

    inspect = command("inspect", _("Show how a table is read: its columns, classes and notes."))
    _add_inputs(inspect, stacks=True, has_steps=False)
    inspect.switch("--json", _("print the result as JSON"))

    describe = command("describe", _("Give descriptive statistics by class, before and after any steps."))
    _add_inputs(describe, stacks=True)
    _add_step_flags(describe)
    _add_output_flags(describe, with_originals=False, required=False)
    describe.switch("--json", _("print the result as JSON"))

    run = command("run", _("Run steps on a table and write the result. With no steps, convert the file."))
    _add_inputs(run, stacks=True)
    _add_step_flags(run)
    _add_output_flags(run, with_originals=True)
    _add_run_flags(run)
    _add_evaluation_flags(run)

    apply = command(
        "apply",
        _("Apply a saved recipe to another file. No rows are added or removed."),
    )
    apply.path("recipe", "R.json", _("a saved recipe"))
    _add_inputs(apply, stacks=False)
    _add_output_flags(apply, with_originals=True)
    apply.switch("--inverse", _("convert normalised values back to their original units"))

    evaluate = command(
        "evaluate",
        _(
            "Use cross-validation to compare the steps with no balancing, class weights and a tuned "
            "threshold."
        ),
    )
    _add_inputs(evaluate, stacks=True)
    _add_step_flags(evaluate)
    evaluate.switch("--json", _("print the result as JSON"))
    evaluate.switch("--compare-models", _("compare all installed models, with and without the balancing"))
    _add_evaluation_flags(evaluate)

    train = command(
        "train", _("Cross-validate a model, train it on all rows that have a class, and save it.")
    )
    _add_inputs(train, stacks=True)
    _add_step_flags(train)
    train.path("-o --output", "M.model", _("the model file; keep it as private as the table"), required=True)
    train.switch("--json", _("print the result as JSON"))
    model = train.group(_("model options"))
    _add_model_flags(model)
    model.switch("--weights", _("train with class weights"))

    predict = command("predict", _("Score the rows of a file with a saved model."))
    predict.path("model", "M.model", _("a model that 'balancer train' or the window saved"))
    _add_inputs(predict, stacks=False)
    _add_output_flags(predict, with_originals=False)
    predict.value("--top", "N", _("write only the N riskiest rows, the riskiest first, with _rank"))
    predict.value(
        "--reasons", "N", _("add the N values that did most to give each row its score"), default="0"
    )
    predict.repeated("--keep", "COLUMN", _("also write this column, with its original values"))
    predict.switch("--only-risk", _("write only the ID and the risk, or each class's probability"))
    predict.switch("--only-unlabelled", _("score only the rows that have no class"))
    predict.switch("--json", _("print the result as JSON"))

    summary = _("List, add or remove plugins, or start writing one.")
    _add_plugin_actions(commands.add_parser("plugins", help=summary, description=summary))
    return root


def _add_plugin_actions(plugins: ArgumentParser) -> None:
    plugins.set_defaults(command="plugins", traceback=False)
    actions = plugins.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, summary: str) -> _Flags:
        subparser = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        subparser.set_defaults(action=name)
        return _Flags(subparser)

    listing = action("list", _("List the plugins, with their versions and states."))
    listing.switch("--json", _("print the result as JSON"))
    listing.switch("--built-ins-only", _("do not load third-party plugins"))
    listing.switch("--traceback", _("show the Python traceback when a plugin fails"))
    add = action("add", _("Add or update a plugin. None of its code runs until you use Balancer again."))
    add.path("files", "FILE", _("a .py file or a wheel, and the wheels of the libraries it needs"), nargs="+")
    add.switch("--yes", _("do not ask for confirmation"))
    remove = action("remove", _("Remove a plugin, and the libraries that no other plugin needs."))
    remove.value("name", "NAME", _("the plugin's name"))
    new = action("new", _("Write a small working plugin package, to start your own from."))
    new.path("name", "NAME", _("the name of the plugin and of its new folder"))


def _add_run_flags(flags: _Flags) -> None:
    flags.switch(
        "--provenance",
        _(
            "add the columns _row, _origin, _parent_1 and _parent_2, which show where each row came "
            "from, and keep ID, date and text columns when rows are added"
        ),
    )
    flags.switch("--weights", _("add the column _weight, which gives every class the same total weight"))
    flags.switch("--shuffle", _("put the training rows in random order"))
    flags.path("--test-output", "FILE", _("the file for the test rows"))
    flags.switch("--one-workbook", _("write the training rows, test rows and steps to one Excel workbook"))
    flags.path(
        "--save-recipe",
        "R.json",
        _("save the steps and what they learned; keep this file as private as the table"),
    )
    flags.path("--save-steps", "R.json", _("save only the steps, without anything learned from the table"))
    flags.path("--report", "R.docx", _("write a report as a .docx (Word), .pdf or .html file"))
    flags.value(
        "--report-sections",
        "NAME,...",
        f"{_('include only these sections in the report')}: {', '.join(REPORT_SECTIONS)}",
    )
    flags.value(
        "--report-language",
        "CODE",
        f"{_('write the report in this language')}: {', '.join(available_languages())}",
        choices=available_languages(),
    )
    flags.switch("--evaluate", _("also evaluate the steps, and include the scores in the report"))
    flags.switch("--json", _("print the result as JSON"))


def table_options_parser() -> ArgumentParser:
    """Return the parser of what --table-options holds."""
    options = ArgumentParser(prog="balancer --table-options", allow_abbrev=False, add_help=False)
    _add_table_flags(_Flags(options))
    return options


def _add_inputs(command: _Flags, *, stacks: bool, has_steps: bool = True) -> None:
    command.path(
        "file", "FILE", _("a CSV, text, spreadsheet, Parquet, ARFF, SPSS, Stata, SAS or SQLite file")
    )
    if stacks:
        command.path(
            "more", "FILE", _("more files, whose rows are stacked under the first"), nargs="*", default=[]
        )
        command.switch("--all-sheets", _("stack all the sheets of a workbook that have matching columns"))
    _add_table_flags(command)
    if has_steps:
        flags = command.group(_("other tables"))
        flags.repeated(
            "--table", "NAME=FILE[#SHEET]", _("a table that a step names; repeat it to stack files")
        )
        flags.repeated(
            "--table-options", "NAME=OPTIONS", _("how to read it, such as 'tickets=--dates opened=day-first'")
        )
    if not stacks:
        command.repeated(
            "--answer", "NAME=VALUE", _("answer a saved step's question; its message gives the answers")
        )


def _add_table_flags(command: _Flags) -> None:
    flags = command.group(_("table options (guessed if you do not set them)"))
    flags.value("--target", "COLUMN", _("the column that contains the classes"))
    flags.switch("--no-target", _("do not guess a target"))
    flags.repeated("--role", "COLUMN=ROLE", _("set a column's role: feature, target or carried (not used)"))
    flags.repeated(
        "--kind", "COLUMN=KIND", _("set a column's type: number, integer, category, ordinal, text or date")
    )
    flags.repeated(
        "--labels-in-order",
        ("COLUMN", "LABEL"),
        _("make a column ordinal, with these categories from lowest to highest"),
        nargs="+",
    )
    flags.repeated("--merge", ("COLUMN", "LABEL", "INTO"), _("merge one category into another"), nargs=3)
    flags.repeated("--missing", "COLUMN=VALUE", _("treat a value as missing, such as insulin=0"))
    flags.repeated(
        "--dates",
        "COLUMN=ORDER",
        _("how to read a date such as 01/02/2020: day-first or month-first"),
    )
    flags.repeated(
        "--spellings", "COLUMN=CHOICE", _("how to treat spellings such as Yes and yes: merged or apart")
    )
    flags.repeated("--percent", "COLUMN=CHOICE", _("yes if 5 and 5% both mean 0.05, no if both mean 5"))
    flags.repeated(
        "--allow",
        "KIND",
        _("continue without fixing a problem; the message about the problem gives the KIND"),
        choices=ALLOWANCES,
    )
    flags.value("--sheet", "NAME", _("the sheet to read from a workbook"))
    flags.value(
        "--header-row", "N", _("the row with the column names, counted from 1; use 0 if there is none")
    )
    flags.value(
        "--separator", "CHAR", _("the column separator: a character, or comma, semicolon, tab, bar or space")
    )
    flags.value(
        "--quote", "CHAR", _("the quotation mark around cells: a character, or double, single or none")
    )
    flags.value(
        "--escape",
        "CHAR",
        _("the escape character before a quotation mark: a character, or backslash or none"),
    )
    flags.repeated("--decimal", "[COLUMN=]MARK", _("the decimal separator: point or comma"))
    flags.value("--encoding", "NAME", _("the text encoding, such as utf-8, utf-16 or cp1250"))
    flags.switch("--keep-all-rows", _("keep rows that look like units, totals or footnotes"))
    flags.switch("--skip-hidden", _("leave out a worksheet's hidden rows and columns"))


def _add_step_flags(command: _Flags) -> None:
    flags = command.group(_("steps"))
    flags.repeated(
        "--step",
        ("ID", "NAME=VALUE"),
        _("add a step, with its options (see 'balancer methods'); use column=NAME to choose each column"),
        nargs="+",
    )
    flags.switch("--model-ready", _("add steps so that the result has only numbers and no missing values"))
    flags.path("--recipe", "R.json", _("start from a saved recipe, and fit its steps again on this table"))
    flags.value("--test-share", "SHARE", _("the share of rows for the test set, such as 0.2 or 12.5%"))
    flags.path("--test-file", "FILE", _("use the rows of this file as the test set"))
    flags.value("--test-from", "DATE", _("start the test set on this day, such as 2024-11-01"))
    flags.value(
        "--group", "COLUMN", _("keep rows with the same value in this column together when splitting")
    )
    flags.switch("--no-group", _("do not keep rows together when splitting, even if an ID repeats"))
    flags.value(
        "--order-by",
        "COLUMN",
        _("split by this date or number column: train on earlier rows and test on later rows"),
    )
    flags.switch("--in-order", _("like --order-by, but use the order of the rows in the file"))
    flags.value("--seed", "N", _("the random seed (default 0)"))


def _add_model_flags(flags: _Flags) -> None:
    flags.value(
        "--model",
        "ID",
        _("the model (see 'balancer methods --models'; default linear), or best to choose one"),
    )
    flags.repeated(
        "--model-option", "NAME=VALUE", _("set an option of the model (see 'balancer methods --models')")
    )
    flags.value(
        "--miss-cost",
        "N",
        _("choose the threshold for the case where one missed row costs as much as N false alarms"),
    )
    flags.value(
        "--min-recall",
        "SHARE",
        _("choose the threshold that gives this recall for the minority class, such as 0.9"),
    )
    flags.value(
        "--flag-share", "SHARE", _("choose the threshold that flags this share of the rows, such as 1.5%")
    )
    flags.value(
        "--repeats",
        "N",
        _(
            "how many times to repeat the cross-validation (default 5 if a class has under 500 rows, "
            "otherwise 1)"
        ),
    )


def _add_evaluation_flags(command: _Flags) -> None:
    flags = command.group(_("evaluation"))
    _add_model_flags(flags)
    flags.switch("--compare", _("compare the recipe with all installed balancing methods"))
    flags.switch("--skip-slow", _("with --compare, leave out the slow methods"))
    flags.repeated("--variant", "R.json", _("with --compare, also include this saved recipe"), type=Path)
    flags.switch("--on-test", _("run the final test: train on all training rows and score the test rows"))
    flags.path(
        "--predictions",
        "FILE",
        _("with --on-test, write the probability and predicted class of each test row"),
    )
    command.switch("--file-rows", _("make _row the row number in FILE, as messages show it"))


def _add_output_flags(command: _Flags, with_originals: bool, required: bool = True) -> None:
    flags = command.group(_("output"))
    flags.path("-o --output", "OUT", _("the output file; its extension sets the format"), required=required)
    flags.value("--out-separator", "CHAR", _("the column separator for CSV (default comma)"), default=",")
    flags.value(
        "--out-decimal", "MARK", _("the decimal separator for CSV and TSV (default point)"), default="."
    )
    flags.switch("--for-excel", _("add the byte-order mark that Excel needs to read UTF-8"))
    flags.switch(
        "--exact-text", _("do not add an apostrophe before text that a spreadsheet would run as a formula")
    )
    if with_originals:
        text = _("also write the original values of each normalised column, as NAME_original")
        flags.switch("--keep-originals", text)
