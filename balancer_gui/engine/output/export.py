"""Exports a result's training and test rows to files, for the window and the command line alike.

It also checks the destination first, and gives the notes that whoever uses the export should read.
"""

import re
from collections import ChainMap
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...messages import Message, Note, Refusal, ShortList, english, in_quotes, merged
from ...numerics import arrow
from ...numerics.progress import SILENT, Progress
from ...tables.columns.names import unused_name
from ...tables.formats import Formats
from ...tables.writing import Dialect, Output, format_for, write_files
from ...tables.writing.atomic_files import check_writable, is_same_file
from ...tables.writing.file_writer import check_fits
from ...version import __version__
from ..result import Outcome, Result
from ..stages.block import Block
from ..stages.lookup import ORIGINS
from .columns import exported_columns, originals_of, output_of, provenance_of, weights_of, with_hidden_rows

NO_HOLD_OUT = Note.of(
    "no_hold_out",
    "Use this table only for training, or choose a test set before balancing, because splitting the table "
    "later makes scores look better than they are.",
    "advice",
    flag="--test-share",
)
INVALID_SIGNIFICANCE_TESTS = Message(
    "Significance tests on a balanced table are invalid, so Balancer's own intervals use real rows only."
)
_NOT_ANONYMOUS = Note.of("not_anonymous", "Synthetic rows are not anonymous, so keep them private.")
_SHEET_NAME = re.compile(r"(?!')[^][:*?/\\\x00-\x1f]{1,31}(?<!')")


@dataclass(frozen=True)
class Extras:
    """Says which columns to add after the table's own."""

    provenance: bool = False
    originals: bool = False
    weights: bool = False
    """Only the training rows get weights."""
    file_rows: bool = False
    """The provenance numbers rows as the source file does, and not by counting them."""


@dataclass(frozen=True)
class ExportSettings:
    path: Path
    dialect: Dialect = field(default_factory=Dialect)
    extras: Extras = Extras()
    test_path: Path | None = None
    shuffle: bool = False
    """The training rows are shuffled, by the recipe's seed."""
    one_workbook: bool = False
    """The training rows, any test rows and the steps are sheets of the one file."""
    formats: Formats = ()
    keeps_sheet_name: bool = False
    """A workbook of one sheet names it as the source does, if Excel allows that name."""

    @property
    def paths(self) -> list[Path]:
        return [self.path, self.test_path] if self.test_path else [self.path]

    def summary(self, result: Result, *, folders: bool = True) -> Message:
        if self.one_workbook and len(result.last.test):
            template = Message(
                "Wrote {rows:# row|# rows}, {test:# test row|# test rows} and the steps to {path}."
            )
        elif self.one_workbook:
            template = Message("Wrote {rows:# row|# rows} and the steps to {path}.")
        elif self.test_path:
            template = Message(
                "Wrote {rows:# row|# rows} to {path}, and {test:# test row|# test rows} to {test_path}."
            )
        else:
            template = Message("Wrote {rows:# row|# rows} to {path}.")
        paths = [str(path) if folders else path.name for path in self.paths]
        last = result.last
        return Message(template, rows=len(last), test=len(last.test), path=paths[0], test_path=paths[-1])


def check_export(export: ExportSettings, sources: Collection[Path]) -> None:
    """Refuse early what is sure to fail, so that no work is spent first."""
    for path in export.paths:
        check_writable(path, sources)
        format_for(path, export.formats)
    is_one_workbook = not export.test_path and format_for(export.path, export.formats) == "xlsx"
    if export.one_workbook and not is_one_workbook:
        raise Refusal.of(
            "not_one_workbook",
            "Only an Excel workbook can have sheets. Choose one .xlsx file, and no separate test file.",
        )
    if export.test_path and is_same_file(export.path, export.test_path):
        template = Message("The training file and the test file have the same name. Change one of the names.")
        raise Refusal.of("same_output_file", template)


def check_result_fits(result: Result, export: ExportSettings) -> None:
    """Refuse a result that is too large for its files, before any more work is spent on it."""
    for path, rows in zip(export.paths, (len(result.last), len(result.last.test)), strict=False):
        check_fits(path, rows, len(result.last.columns), export.formats)


def usage_notes(result: Result, extras: Extras) -> list[Note]:
    notes = [NO_HOLD_OUT] if result.resampled and not len(result.last.test) else []
    if names := _left_out_columns(result, extras):
        template = Message(
            "{columns} {columns:is|are} left out, because {columns:it is|they are} missing in synthetic rows."
        )
        flag = Message("To keep unused columns, add --provenance")
        notes.append(Note.of("carried_left_out", template, columns=names, flag=flag))
    if len(result.last.new):
        notes.append(_NOT_ANONYMOUS)
    if extras.weights:
        template = Message(
            "Use {columns} as the sample weights and not as a feature, because it reveals the class."
        )
        name = unused_name("_weight", result.last.columns, [])
        notes.append(Note.of("weights_added", template, columns=[name]))
    return notes


def needs_provenance(result: Result) -> bool:
    """Tell whether synthetic rows must be marked, since a table with no test set may be split later."""
    return bool(len(result.last.new)) and not len(result.last.test)


def _left_out_columns(result: Result, extras: Extras) -> list[str]:
    kept = result.last.columns if extras.provenance else exported_columns(result.last)
    return [name for name in result.last.columns if name not in kept]


def export_notes(result: Result, extras: Extras | None = None) -> list[Note]:
    """Return the result's notes and the export's. One note names all the columns that are left out."""
    extras = extras or Extras()
    left_out = set(_left_out_columns(result, extras))
    reasons = ("column_carried", "empty_column")
    notes = [note for note in result.notes if note.kind not in reasons or not left_out >= set(note.columns)]
    return [*notes, *usage_notes(result, extras)]


def export_result(result: Result, export: ExportSettings, progress: Progress = SILENT) -> list[Note]:
    check_result_fits(result, export)
    notes: list[Note] = []
    training = training_output(result, export.extras, notes)
    if export.shuffle:
        order = np.random.default_rng(result.recipe.seed).permutation(len(training.table))
        training = training.take(order)
    if export.one_workbook:
        tests = [held_out_output(result, export.extras)] if len(result.last.test) else []
        sheets = (*(replace(test, sheet="Test") for test in tests), _steps_sheet(result))
        training = replace(training, sheet="Training" if tests else "Data", more_sheets=sheets)
    elif export.keeps_sheet_name and _SHEET_NAME.fullmatch(name := result.source.sheet or ""):
        training = replace(training, sheet=name)
    outputs = {export.path: training}
    if export.test_path:
        outputs[export.test_path] = held_out_output(result, export.extras)
    return merged(notes) + write_files(outputs, export.dialect, result.inputs, progress, export.formats)


def training_output(result: Result, extras: Extras, notes: list[Note]) -> Output:
    """Return the real rows in their order, then the synthetic rows."""
    return _output(result, result.last.real, result.last.new, extras, notes)


def held_out_output(result: Result, extras: Extras) -> Output:
    return _output(result, result.last.test, result.last.new.emptied(), replace(extras, weights=False), [])


def _output(result: Result, real: Block, new: Block, extras: Extras, notes: list[Note]) -> Output:
    result.require_complete()
    stage = result.last if extras.provenance else replace(result.last, columns=exported_columns(result.last))
    added = originals_of(stage, real, new, result.outcomes, notes) if extras.originals else {}
    if extras.provenance:
        added |= provenance_of(stage, [real, new], notes, file_rows=extras.file_rows)
    weights = weights_of(stage, notes) if extras.weights else {}
    output = output_of(stage, [real, new], added | weights)
    if result.source.hidden_rows:
        ids = np.append(real.ids, new.ids)
        output = with_hidden_rows(output, result.source, stage.lineage.file_rows, ids)
    origin = {unused_name("_origin", stage.columns, []): tuple(sorted(ORIGINS))} if extras.provenance else {}
    labels = ChainMap(origin, output.labels)  # type: ignore[arg-type]
    return replace(output, labels=labels, weights=next(iter(weights), output.weights))


def _step_in_words(outcome: Outcome) -> str:
    """Return the step's sentence, and name the columns that the sentence only counts."""
    names = outcome.fitted.columns
    listed = Message("{step} ({names!q})", step=outcome.sentence, names=ShortList.of(names, most=50))
    return english(listed if len(names) > 2 else outcome.sentence)


def _steps_sheet(result: Result) -> Output:
    """Describe what was done to the table. Like all that is exported, this is in English."""
    source = result.source
    sheet = f", sheet {in_quotes(source.sheet)}" if source.sheet and len(source.sheets) > 1 else ""
    opened = ", ".join(map(in_quotes, source.stacked)) or in_quotes(source.name) + sheet
    steps = [(result.opened, f"Open {opened}")]
    steps += [(outcome.after, _step_in_words(outcome)) for outcome in result.outcomes if outcome.step]
    if count := len(result.first.test):
        earlier = sum(outcome.step is not None for outcome in result.outcomes[: result.head])
        hold_out = Message("Use {count:# row|# rows} as the test set", count=count)
        steps.insert(1 + earlier, (result.first, hold_out.english))
    closing = [f"The target is {in_quotes(result.last.target.name)}."] if result.last.target else []
    if len(result.last.new):
        closing.append(INVALID_SIGNIFICANCE_TESTS.english)
    closing.append(f"Made by Balancer {__version__}, with the random seed {result.recipe.seed}.")
    blanks = [None] * len(closing)
    columns = {
        "Step": [*range(1, len(steps) + 1), *blanks],
        "Rows": [*(len(stage) for stage, _ in steps), *blanks],
        "Columns": [*(len(stage.columns) for stage, _ in steps), *blanks],
        "What was done": pa.array([*(words for _, words in steps), *closing], arrow.TEXT),
    }
    table = pa.table(columns)
    return Output(table, {**dict.fromkeys(columns, "integer"), "What was done": "text"}, sheet="Steps")
