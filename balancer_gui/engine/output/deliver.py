"""Exporting a result: the one way out, for the window and the command line alike."""

from collections import ChainMap
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ...messages import Note, Refusal, counted, merged
from ...numerics.progress import SILENT, Progress
from ...tables.columns.names import free_name
from ...tables.formats import Formats
from ...tables.writing import Dialect, Output, format_for, write_files
from ...tables.writing.file_writer import check_fits
from ...tables.writing.whole_file import check_writable, is_same_file
from ..result import Result
from ..stages.block import Block
from ..stages.lookup import ORIGINS
from .export import exported_columns, output_of, provenance_of, weights_of, with_hidden_rows
from .originals import originals_of, with_original_formats
from .steps_sheet import steps_sheet

NO_HOLD_OUT = Note.of(
    "no_hold_out",
    "Use this table only for training, and do not split it into training and test rows afterwards. "
    "Test rows would have close relatives among the training rows, or unreal class sizes, so a model would "
    "score far better than it is. To get a fair test set, hold rows out before balancing.",
    "advice",
    flag="--test-share",
)
NOT_ANONYMOUS = Note.of(
    "not_anonymous",
    "New rows are not anonymous: real rows can be rebuilt from them. Protect them as you do the real rows.",
)


@dataclass(frozen=True)
class Extras:
    """The columns to add after the table's own."""

    provenance: bool = False
    originals: bool = False
    weights: bool = False
    """Only for the training rows."""
    file_rows: bool = False
    """The provenance numbers rows as the source file does, and not by counting them."""


@dataclass(frozen=True)
class Delivery:
    path: Path
    dialect: Dialect = field(default_factory=Dialect)
    extras: Extras = Extras()
    test_path: Path | None = None
    shuffle: bool = False
    """Mix the training rows by the seed."""
    one_workbook: bool = False
    """The training rows, any test rows and the steps are sheets of the one file."""
    formats: Formats = ()

    @property
    def paths(self) -> list[Path]:
        return [self.path, self.test_path] if self.test_path else [self.path]

    def summary(self, result: Result, *, folders: bool = True) -> str:
        counts = counted(len(result.last), "row"), counted(len(result.last.test), "test row")
        if self.one_workbook:
            held = f", {counts[1]}" if len(result.last.test) else ""
            return f"Wrote {counts[0]}{held} and the steps to {self.path if folders else self.path.name}."
        parts = [
            f"{count} to {path if folders else path.name}"
            for count, path in zip(counts, self.paths, strict=False)
        ]
        return f"Wrote {', and '.join(parts)}."


def check_delivery(delivery: Delivery, source: Path | None) -> None:
    """Refuse now what is sure to fail, so that no work is spent first."""
    for path in delivery.paths:
        check_writable(path, [source] if source else [])
        format_for(path, delivery.formats)
    if delivery.one_workbook and (
        delivery.test_path or format_for(delivery.path, delivery.formats) != "xlsx"
    ):
        raise Refusal(
            "Only a workbook has sheets. Name one file, which ends in .xlsx, and none for the test rows."
        )
    if delivery.test_path and is_same_file(delivery.path, delivery.test_path):
        raise Refusal("The training rows and the test rows cannot share a file. Give each its own name.")


def check_result_fits(result: Result, delivery: Delivery) -> None:
    """Refuse a result that is too large for its files, before any more work is spent on it."""
    for path, rows in zip(delivery.paths, (len(result.last), len(result.last.test)), strict=False):
        check_fits(path, rows, len(result.last.columns), delivery.formats)


def delivery_notes(result: Result, extras: Extras | None = None) -> list[Note]:
    """What whoever uses the export should know."""
    notes = [NO_HOLD_OUT] if result.resampled and not len(result.last.test) else []
    if names := left_out_columns(result, extras or Extras()):
        template = (
            "{columns} {columns:is|are} left out, since new rows have no value there, "
            "and being empty would give the class away."
        )
        notes.append(Note.of("carried_left_out", template, columns=names, flag="Keep them: --provenance"))
    if len(result.last.new):
        notes.append(NOT_ANONYMOUS)
    if extras and extras.weights:
        template = (
            "Give {columns} to the model as the rows' weights. As a feature, it would give the class away."
        )
        notes.append(
            Note.of("weights_added", template, columns=[free_name("_weight", result.last.columns, [])])
        )
    return notes


def needs_provenance(result: Result) -> bool:
    """With no test set, the table may be split later, and whoever does that must know which rows are new."""
    return bool(len(result.last.new)) and not len(result.last.test)


def left_out_columns(result: Result, extras: Extras) -> list[str]:
    kept = result.last.columns if extras.provenance else exported_columns(result.last)
    return [name for name in result.last.columns if name not in kept]


def export_notes(result: Result, extras: Extras | None = None) -> list[Note]:
    """Return the result's notes and the export's. One note names all the columns that are left out."""
    left_out = set(left_out_columns(result, extras or Extras()))
    why_carried = ("column_carried", "empty_column")
    notes = [
        note for note in result.notes if note.kind not in why_carried or not left_out >= set(note.columns)
    ]
    return [*notes, *delivery_notes(result, extras)]


def deliver(result: Result, delivery: Delivery, progress: Progress = SILENT) -> list[Note]:
    check_result_fits(result, delivery)
    notes: list[Note] = []
    training = training_output(result, delivery.extras, notes)
    if delivery.shuffle:
        order = np.random.default_rng(result.recipe.seed).permutation(len(training.table))
        training = training.take(order)
    if delivery.one_workbook:
        held = [held_out_output(result, delivery.extras, [])] if len(result.last.test) else []
        sheets = (*(replace(one, sheet="Test") for one in held), steps_sheet(result))
        training = replace(training, sheet="Training" if held else "Data", more_sheets=sheets)
    outputs = {delivery.path: training}
    if delivery.test_path:
        outputs[delivery.test_path] = held_out_output(result, delivery.extras, [])
    sources = [result.source.path] if result.source.path else []
    return merged(notes) + write_files(outputs, delivery.dialect, sources, progress, delivery.formats)


def training_output(result: Result, extras: Extras, notes: list[Note]) -> Output:
    """Real rows in their order, then new rows."""
    return _output(result, result.last.real, result.last.new, extras, notes)


def held_out_output(result: Result, extras: Extras, notes: list[Note]) -> Output:
    return _output(result, result.last.test, result.last.new.emptied(), replace(extras, weights=False), notes)


def _output(result: Result, real: Block, new: Block, extras: Extras, notes: list[Note]) -> Output:
    result.require_complete()
    stage = result.last if extras.provenance else replace(result.last, columns=exported_columns(result.last))
    added = originals_of(stage, stage.columns, real, new, result.outcomes, notes) if extras.originals else {}
    if extras.provenance:
        added |= provenance_of(stage, [real, new], notes, file_rows=extras.file_rows)
    weights = weights_of(stage, notes) if extras.weights else {}
    output = with_original_formats(output_of(stage, [real, new], added | weights), stage)
    if result.source.hidden_rows:
        output = with_hidden_rows(
            output, result.source, stage.lineage.file_rows, np.append(real.ids, new.ids)
        )
    origin = {free_name("_origin", stage.columns, []): tuple(sorted(ORIGINS))} if extras.provenance else {}
    labels = ChainMap(origin, output.labels)  # type: ignore[arg-type]
    return replace(output, labels=labels, weights=next(iter(weights), output.weights))
