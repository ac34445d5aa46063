"""Running an entry of the history, and reading its file only if that must be."""

from dataclasses import dataclass, replace

from ...api.notes import Note
from ...engine.job import Job
from ...engine.plugins.catalogue import Catalogue
from ...engine.result import Result
from ...numerics.progress import Progress
from ...tables.reading.table_input import TableInput
from ...tables.settings import Reading
from .history import HistoryEntry

_LEFT_OUT = (
    "This table has no {columns:column|columns} {columns}, so your choices about {columns:it|them} are "
    "left out."
)


@dataclass(frozen=True, eq=False)
class LoadedTable:
    table_input: TableInput
    reading: Reading
    job: Job

    def serves(self, entry: HistoryEntry) -> bool:
        same_cells = self.reading.but(decimal=None) == entry.recipe.reading.but(decimal=None)
        return self.table_input is entry.table_input and same_cells

    def without_caches(self, catalogue: Catalogue) -> "LoadedTable":
        return replace(self, job=Job(self.job.sheet, catalogue))


def run_entry(
    entry: HistoryEntry, loaded: LoadedTable | None, catalogue: Catalogue, progress: Progress
) -> tuple[LoadedTable, Result, Note | None]:
    """The note says what was left out of the recipe, if it had to adapt."""
    table_input, recipe = entry.table_input, entry.recipe
    if loaded is None or not loaded.serves(entry):
        sheet = table_input.read(
            recipe.reading, progress.part(0, 0.6, f"Reading {table_input.name}"), catalogue.formats
        )
        loaded, progress = (
            LoadedTable(table_input, recipe.reading, Job(sheet, catalogue)),
            progress.part(0.6, 1),
        )
    elif loaded.job.catalogue is not catalogue:
        loaded = loaded.without_caches(catalogue)
    job = loaded.job
    result, absent = job.run_adapting(recipe, progress) if entry.adapts else (job.run(recipe, progress), [])
    result.count()
    return (
        loaded,
        result,
        Note.of("choices_left_out", _LEFT_OUT, "warning", columns=absent) if absent else None,
    )
