"""Exporting a result: the one way out, for the window and the command line alike."""

from dataclasses import dataclass, field
from pathlib import Path

from ..api.progress import SILENT, Progress
from ..tables.notes import Note
from ..tables.writing import Dialect, Output, write_files
from .export import output_of, provenance_of
from .originals import originals_of
from .result import Result
from .stage import Block


@dataclass(frozen=True)
class Extras:
    """The columns to add after the table's own."""

    provenance: bool = False
    originals: bool = False


@dataclass(frozen=True)
class Delivery:
    path: Path
    dialect: Dialect = field(default_factory=Dialect)
    extras: Extras = Extras()


def deliver(result: Result, delivery: Delivery, progress: Progress = SILENT) -> list[Note]:
    notes: list[Note] = []
    outputs = {delivery.path: training_output(result, delivery.extras, notes)}
    source = result.table.source.path
    return notes + write_files(outputs, delivery.dialect, [source] if source else [], progress)


def training_output(result: Result, extras: Extras, notes: list[Note]) -> Output:
    """Real rows in their order, then new rows."""
    return _output(result, result.last.real, result.last.new, extras, notes)


def _output(result: Result, real: Block, new: Block, extras: Extras, notes: list[Note]) -> Output:
    result.require_complete()
    added = originals_of(result, real, new, notes) if extras.originals else {}
    added |= provenance_of(result.last, [real, new], notes) if extras.provenance else {}
    return output_of(result.last, [real, new], added)
