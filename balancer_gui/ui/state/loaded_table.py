"""Running an entry of the history, and reading its file only if that must be."""

from dataclasses import dataclass, replace

from ...engine.job import Job
from ...engine.plugins.catalogue import Catalogue
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...engine.splitting.hold_out import NO_TEST_SET
from ...messages import Note, Refusal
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
    """The note says how the recipe differs from what the analyst asked for, if it does."""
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

    def run(recipe: RecipeSpec) -> tuple[Result, list[str]]:
        return job.run_adapting(recipe, progress) if entry.adapts else (job.run(recipe, progress), [])

    try:
        result, absent = run(recipe)
    except Refusal as refusal:
        if not entry.adds_test_set:
            raise
        result, _ = run(recipe.but(hold_out=None))
        remark: Note | None = Note.of(
            "no_test_set", "No test set is held out. {why}", "warning", why=str(refusal)
        )
    else:
        remark = _remark_on(entry, result, absent)
    result.count()
    return loaded, result, remark


def _remark_on(entry: HistoryEntry, result: Result, absent: list[str]) -> Note | None:
    if absent:
        return Note.of("choices_left_out", _LEFT_OUT, "warning", columns=absent)
    if not (entry.adds_test_set and result.recipe.hold_out):
        return None
    return Note.of(
        "test_set_added",
        "{share:.0%} of the rows are set aside as a test set before balancing, "
        "so that a model can be tested fairly.",
        remedies=[NO_TEST_SET],
        share=result.recipe.hold_out.share,
    )
