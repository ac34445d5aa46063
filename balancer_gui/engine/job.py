"""Runs a whole recipe on a sheet, and caches the work so that the next run repeats as little as possible.

It reads the table, runs the leading steps that learn nothing, holds out the test set, then runs the rest.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..messages import Message, Note, UnknownColumns, merged
from ..numerics.progress import SILENT, Progress
from ..tables.settings import TableSettings
from ..tables.sheet import Sheet
from ..tables.table import NamedInSteps, TableMaker
from ..tables.writing import Dialect
from .other_tables import NO_FILES, OtherTable, TableFiles, other_tables
from .plugins.catalogue import Catalogue
from .questions import ALWAYS, BEFORE_BALANCING, BEFORE_MODELLING, with_questions
from .recipes.spec import RecipeSpec, Step
from .result import Outcome, Result
from .runner import BUDGET, Runner
from .splitting.hold_out import split_off_test_set
from .splitting.split_rule import SplitRule
from .stages.stage import Stage, first_stage
from .step_remedies import notes_with_remedies

_SETTLED_BY_DROPPING = ("column_carried", "may_be_codes", "may_be_times")


@dataclass(frozen=True, eq=False)
class _OpenedTable:
    settings: TableSettings
    named: NamedInSteps
    stage: Stage
    dialect: Dialect
    notes: tuple[Note, ...]
    head_runner: Runner


@dataclass(frozen=True, eq=False)
class _SplitTable:
    key: Hashable
    rule: SplitRule
    stage: Stage
    notes: tuple[Note, ...]
    runner: Runner


class Job:
    """Runs recipes on one sheet, and keeps the work done so far. Use it from one thread at a time."""

    def __init__(self, sheet: Sheet, catalogue: Catalogue, budget: int = BUDGET) -> None:
        self.sheet = sheet
        self.catalogue = catalogue
        self._budget = budget
        self._maker = TableMaker(sheet)
        self._opened: _OpenedTable | None = None
        self._split: _SplitTable | None = None
        self._tables: dict[str, OtherTable] = {}

    def run(self, recipe: RecipeSpec, progress: Progress = SILENT, tables: TableFiles = NO_FILES) -> Result:
        earlier = self._opened
        head = self.catalogue.head_of(recipe.steps)
        opened = self._opened = self._open(recipe, progress.part(0, 0.3, Message("Reading columns")))
        progress = progress if opened is earlier else progress.part(0.3, 1)
        self._tables = other_tables(recipe, tables, self.sheet.source, self.catalogue, self._tables)
        if self._tables != opened.stage.tables:
            opened = self._opened = replace(opened, stage=replace(opened.stage, tables=self._tables))
        share = head / (len(recipe.steps) or 1)
        prepared = opened.head_runner.run(
            opened.stage, recipe.steps[:head], recipe.seed, progress.part(0, share)
        )
        stages = [opened.stage, *(outcome.after for outcome in prepared)]
        split = self._split = self._hold_out(stages, recipe)
        rest = split.runner.run(split.stage, recipe.steps[head:], recipe.seed, progress.part(share, 1))
        outcomes = tuple(self._with_remedies(prepared + rest, recipe, head))
        is_balanced = any(outcome.step and outcome.step.adapter.balances for outcome in outcomes)
        for_model = BEFORE_MODELLING if recipe.model_ready else {}
        questions = ALWAYS | (BEFORE_BALANCING if is_balanced else for_model)
        reading_notes = _reading_notes(opened, rest[-1].after if rest else stages[-1], split.rule)
        return Result(
            recipe=recipe,
            source=self.sheet.source,
            dialect=opened.dialect,
            opened=opened.stage,
            first=split.stage,
            head=head,
            outcomes=outcomes,
            split=split.rule,
            reading_notes=(
                *with_questions(reading_notes, questions, recipe.allow),
                *self._notes_on_tables(recipe),
            ),
            hold_out_notes=split.notes,
        )

    def run_adapting(
        self, recipe: RecipeSpec, progress: Progress = SILENT, tables: TableFiles = NO_FILES
    ) -> tuple[Result, list[str]]:
        """Run a recipe from another table without its choices for absent columns, and name those columns."""
        try:
            return self.run(recipe, progress, tables), []
        except UnknownColumns as unknown:
            adapted = recipe.for_columns(self.sheet.columns).without_split_by(unknown.names)
            if adapted == recipe:
                raise
            result, absent = self.run_adapting(adapted, progress, tables)
            return result, list(dict.fromkeys([*unknown.names, *absent]))

    def _notes_on_tables(self, recipe: RecipeSpec) -> list[Note]:
        steps = [
            (entry, step) for step in recipe.steps if step.enabled and (entry := self.catalogue.find(step))
        ]
        named = {name for entry, step in steps for name in entry.tables_in(step)}
        return [note for name, table in self._tables.items() if name in named for note in table.notes]

    def _with_remedies(self, outcomes: Sequence[Outcome], recipe: RecipeSpec, head: int) -> Iterator[Outcome]:
        for at, outcome in enumerate(outcomes):
            remedied = notes_with_remedies(outcomes, at, recipe.steps[at], head, self.catalogue)
            notes = with_questions(remedied, ALWAYS, recipe.allow)
            yield outcome if notes == outcome.notes else replace(outcome, notes=notes)

    def _open(self, recipe: RecipeSpec, progress: Progress) -> _OpenedTable:
        settings = recipe.table_settings()
        named = self._named_in(recipe.steps)
        old = self._opened
        if old is not None and (old.settings, old.named) == (settings, named):
            return old
        table = self._maker.make(settings, named, progress)
        # Naming a column in a step seldom changes a guess, and then all that is cached still holds.
        roles = old and {name: column.role for name, column in old.stage.columns.items()}
        if old is not None and (old.settings, roles) == (settings, table.roles):
            return replace(old, named=named)
        runner = Runner(self.catalogue, self._budget // 4)
        notes = tuple(merged(table.notes))
        return _OpenedTable(settings, named, first_stage(table), Dialect.like(table), notes, runner)

    def _named_in(self, steps: Sequence[Step]) -> NamedInSteps:
        not_ids: set[str] = set()
        not_target: set[str] = set()
        for step in steps:
            if step.enabled and step.columns and (entry := self.catalogue.find(step)):
                ruled_out = entry.traits.rules_out(step.columns)
                not_ids |= ruled_out.not_ids
                not_target |= ruled_out.not_target
        return NamedInSteps(frozenset(not_ids), frozenset(not_target))

    def _hold_out(self, stages: Sequence[Stage], recipe: RecipeSpec) -> _SplitTable:
        whole = stages[-1]
        split_by = (recipe.group, recipe.guess_group, recipe.allow, recipe.order_by, recipe.in_order)
        key = (whole, recipe.hold_out, recipe.hold_out and recipe.seed, split_by)
        if self._split is not None and self._split.key == key:
            return self._split
        rule = SplitRule.of(recipe, stages)
        first, notes = split_off_test_set(whole, rule, self.sheet.source) if recipe.hold_out else (whole, [])
        runner = Runner(self.catalogue, self._budget)
        first = replace(first, classes_fixed=True, groups_of=rule.groups_in_any_class)
        return _SplitTable(key, rule, first, (*rule.notes, *notes), runner)


def _reading_notes(opened: _OpenedTable, last: Stage, rule: SplitRule) -> tuple[Note, ...]:
    """Return the notes on the table as read, without those that a step, a choice or the split has settled."""
    remaining = {column.base for column in last.columns.values()}
    kept = {name for name, column in opened.stage.columns.items() if column.base in remaining}
    explained = {name for note in rule.notes for name in note.columns}

    def is_unsettled(note: Note) -> bool:
        if note.kind == "column_carried" and (last.lineage.has_whole_copies or note.columns[0] in explained):
            return False
        if note.kind in BEFORE_MODELLING:  # It is settled if the analyst has put the column aside.
            name = note.columns[0]
            is_dropped = name not in kept and not rule.recipe.model_ready
            return not is_dropped and rule.recipe.choice(name).role != "carried"
        return note.kind not in _SETTLED_BY_DROPPING or note.columns[0] in kept

    notes = []
    for note in opened.notes:
        parts = note.details or (note,)
        notes += [note] if all(map(is_unsettled, parts)) else merged(filter(is_unsettled, parts))
    if weights := opened.stage.weights:
        template = Message(
            "The rows are weighted by {columns}, but balancing and evaluation ignore weights and count each "
            "row once."
        )
        notes.append(Note.of("weighted_rows", template, columns=[weights.name]))
    return tuple(notes)
