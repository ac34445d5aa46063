"""Applies a saved recipe's fitted steps to another file or DataFrame, or inverts them, learning nothing.

It warns of absent or unknown columns, and of values outside the range that the steps were fitted on.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ..api.context import Context
from ..api.question import Question
from ..batches.batch import NUMERIC_KINDS
from ..messages import Message, Note, Refusal, Tally, Text, as_note, command_line, merged
from ..numerics import arrow
from ..numerics.arrays import Floats
from ..numerics.cell_text import as_text
from ..tables.columns.changed_scale import SCALE_CHANGED
from ..tables.columns.numbers import looks_like_number
from ..tables.settings import Reading, SavedColumn
from ..tables.table import Table, require_columns
from .key_matches import KeyMatches
from .other_tables import NO_FILES, OtherTable, TableFiles, other_tables, with_tables
from .plugins.catalogue import Catalogue, StepEntry
from .plugins.faults import calling_plugin
from .questions import ALWAYS, with_questions
from .recipes.recipe_file import SavedRecipe, StoredFit
from .recipes.spec import RecipeSpec, Step
from .result import FittedStep, Unsettled, require_settled
from .stages.cell_values import text_columns, with_numeric_features
from .stages.schema import BaseCells
from .stages.stage import Stage, first_stage
from .step_remedies import answer_remedy
from .steps.contract import Fitted, Reach

ABOUT_ABSENT_VALUES = ("missing_not_found", "merge_not_found", "order_not_found")
"""Another file need not hold the values that the recipe names, so these notes on reading are not shown."""
_NOTHING_TO_APPLY = Note.of(
    "nothing_to_apply",
    "The recipe has no step that changes values. "
    "Steps that add or remove rows are not applied to another file.",
    "warning",
)
_IF_EDITED = Message(
    "If the recipe file was edited, it may be damaged: run it on its training table, and save it again. "
    "Otherwise, remove the step or contact the plugin's author."
)
_FEWEST_TO_DOUBT = 20
"""Fewer rows may all lack a match by chance."""
_Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class _SavedStep(FittedStep):
    number: int
    answered: frozenset[str]
    matches: KeyMatches
    optional: frozenset[str] = frozenset()
    """A file may lack these columns here: the target, and those that this step or a later one drops."""
    tally: Tally = field(default_factory=Tally)

    def fitted_for(self, stage: Stage) -> Fitted:
        return self.adapter.without(self.fitted, self.optional - stage.columns.keys())

    def context(self) -> Context:
        def warn(text: Text | Note) -> None:
            self.tally.add(replace(as_note(text), step=self.adapter.title))

        return Context(warn=warn, is_another_file=True, answered=self.answered, _matches=self.matches.add)


class Replay:
    """Applies a saved recipe. Give it a table, whole or chunk by chunk, and then read its notes."""

    def __init__(
        self,
        saved: SavedRecipe,
        catalogue: Catalogue,
        inverse: bool = False,
        also_reads: Collection[str] = (),
        tables: TableFiles = NO_FILES,
    ) -> None:
        """`also_reads` are columns that are used after the steps, and so must be read with the same care."""
        self.inverse = inverse
        self.saved = saved
        self.files = tables
        self.tables: dict[str, OtherTable] = {}
        """These are the other tables, which are read once for all chunks."""
        self._catalogue = catalogue
        self._tally = Tally()
        self._steps = _saved_steps(saved, catalogue)
        changing = [step for step in self._steps if step.adapter.reach is Reach.EVERY_ROW]
        if not changing:
            self._tally.add(_NOTHING_TO_APPLY)
        if inverse:
            self._steps = changing
            _require_inverse(changing, self._tally)
        self.reads = {name for step in self._steps for name in step.fitted.reads} | set(also_reads)
        self.dispensable = {name for step in changing for name in step.optional} - {
            saved.recipe.target,
            *also_reads,
        }
        """Some step drops these columns."""
        self.numeric = {name for step in self._steps for name in step.fitted.ranges} | {
            name
            for name, found in saved.recipe.found.items()
            if found.kind in NUMERIC_KINDS and name in self.reads
        }
        """These columns must not be taken for text, however empty they are."""

    @property
    def reads_all_rows(self) -> bool:
        """If this is true, a file must be given whole."""
        return any(step.adapter.reads_all_rows for step in self._steps)

    @property
    def column_names(self) -> Collection[str]:
        """Return the names that a file's columns are matched with. What is inverted has the steps' names."""
        return () if self.inverse else self.saved.recipe.found.keys()

    @property
    def notes(self) -> list[Note]:
        tallies = [self._tally, *(step.tally for step in self._steps)]
        places = {name: at for at, name in enumerate(self.saved.recipe.found)}

        def place(note: Note) -> tuple[str, list[int], tuple[str, ...]]:
            """Sort the same way, whichever chunk of a file a note first came up in."""
            return note.kind, [places.get(name, len(places)) for name in note.columns], note.columns

        notes = [note for tally in tallies for note in merged(sorted(tally.notes, key=place))]
        of_tables = [note for table in self.tables.values() for note in table.notes]
        return [*of_tables, *notes, *self._notes_on_matches()]

    def settings(self) -> RecipeSpec:
        """Return the recipe's choices about reading, as far as they can hold for another file."""
        recipe = self.saved.recipe
        found = {name: self._reading_for(name, old) for name, old in recipe.found.items()}
        for name, old in recipe.found.items():
            if old.text_labels and not recipe.choice(name).merges:
                recipe = recipe.with_column(name, kind="text")
            for mark in old.missing:
                recipe = recipe.with_missing(name, mark)
        if not self.inverse:
            return recipe.but(target=None, guess_target=False, found=found)
        # What is inverted is an export, whose layout does not depend on the source's.
        reading = Reading(code_page=recipe.reading.code_page, keep_all_rows=recipe.reading.keep_all_rows)
        return RecipeSpec(
            reading=reading, guess_target=False, found=found, merge_spellings=False, allow=recipe.allow
        )

    def apply(self, table: Table, first_cells: dict[str, pa.Array] | None = None) -> Stage:
        """Return a stage whose real block has all of the table's rows.

        `first_cells` is filled with each column's cells as they were read, or as a step first made them.
        """
        recipe = self.saved.recipe
        notes = with_questions(table.notes, ALWAYS, recipe.allow)
        require_settled(note for note in notes if self._must_be_answered(note))
        stage = first_stage(replace(table, roles=dict.fromkeys(table.columns, "carried")))
        if self.inverse:
            return _invert(self._steps, _without_formula_guards(stage, recipe.found), self._tally)
        if self.files or recipe.tables:
            self.tables = other_tables(
                self.settings(), self.files, table.source, self._catalogue, self.tables
            )
        unseen = {stage.columns[name].base for name in self._unseen(stage.columns)}
        # A model needs the columns in the order of its training table.
        order = sorted(recipe.found, key=lambda name: recipe.found[name].position)
        stage = _with_first_columns(stage, [name for name in order if name in stage.columns])
        stages = [stage]
        for step in self._steps:
            if step.adapter.reach is Reach.STUDY:
                _count_rows_outside_study(step, stage)
            else:
                stage = self._apply_step(step, stage)
                stages += [stage] if first_cells is not None else []
        if first_cells is not None:
            for earlier in reversed(stages):
                first_cells |= {name: column.base.values for name, column in earlier.columns.items()}
        known = {name: column for name, column in stage.columns.items() if column.base not in unseen}
        if recipe.model_ready:
            _require_finite_numbers(replace(stage, columns=known))
        if self._leaves_unseen_out:
            return replace(stage, columns=known)
        return _with_first_columns(stage, list(known))

    def require_matches(self) -> None:
        """After a file's last chunk, ask if a step found none of its keys in the other table."""
        require_settled(with_questions(self._notes_on_matches(), ALWAYS, self.saved.recipe.allow))

    def _notes_on_matches(self) -> list[Note]:
        return [note for step in self._steps for note in step.matches.notes(_FEWEST_TO_DOUBT)]

    def layout_notes(self, table: Table, stage: Stage) -> list[Note]:
        """Say how the table's columns differ from the training table's. `apply` made `stage` of it."""
        if self.inverse:
            return []
        notes = []
        # A step may have put its own column in the place of one.
        unseen = [
            name
            for name in self._unseen(table.columns)
            if name not in stage.columns or stage.columns[name].base.values is table.columns[name].values
        ]
        if unseen:
            template = Message(
                "{columns:Column|Columns} {columns} {columns:is|are} left out, because {columns:it was|they "
                "were} not in the training table."
                if self._leaves_unseen_out
                else "{columns:Column|Columns} {columns} {columns:was|were} not in the training table. "
                "{columns:It is|They are} kept unchanged, after the other columns."
            )
            flag = "--allow columns_unseen" if self._leaves_unseen_out else ""
            notes.append(Note.of("columns_unseen", template, "warning", columns=unseen, flag=flag))
        features = [name for name, found in self.saved.recipe.found.items() if found.role == "feature"]
        absent = [name for name in features if name not in table.columns and name not in self.dispensable]
        if absent:
            template = Message(
                "The file does not have the {columns:feature|features} {columns} from the training table. "
                "A model trained on that table will need {columns:it|them}."
            )
            notes.append(Note.of("features_absent", template, "warning", columns=absent))
        return notes

    @property
    def _leaves_unseen_out(self) -> bool:
        return self.saved.recipe.model_ready and "columns_unseen" not in self.saved.recipe.allow

    def _unseen(self, names: Collection[str]) -> list[str]:
        found = self.saved.recipe.found
        return [name for name in names if name not in found] if found else []

    def _must_be_answered(self, note: Note) -> bool:
        """A question blocks unless no step reads its column. If numbers may be far off, it always does."""
        return not note.columns or note.kind == SCALE_CHANGED or not self.reads.isdisjoint(note.columns)

    def _apply_step(self, step: _SavedStep, stage: Stage) -> Stage:
        fitted = step.fitted_for(stage)
        require_columns(fitted.reads, stage.columns)
        stage = with_numeric_features(stage, fitted.ranges)
        for name, span in fitted.ranges.items():
            if span and not stage.columns[name].edits:
                _count_outside(name, stage.real.numbers[name], span, self._tally)
        context = with_tables(
            step.context(), step.adapter, self.tables, self._steps[: self._steps.index(step)]
        )
        try:
            with calling_plugin(step.plugin, _IF_EDITED):
                return step.adapter.apply(fitted, stage, context)
        except Question as question:
            answers = [answer for answer in question.answers if not answer.method]
            remedies = [answer_remedy(answer, step.number - 1, is_saved=True) for answer in answers]
            values: dict[str, Any] = {"why": question.message, "step_number": step.number}
            note = Note.of(
                question.kind, "{why}", "question", remedies=remedies, flag=question.flag, **values
            )
            raise Unsettled(replace(note, step=step.adapter.title)) from None

    def _reading_for(self, name: str, old: SavedColumn) -> SavedColumn:
        """Return how to read a column. Numbers are not forced on it, or any text in it would go missing."""
        # A target is a category whatever it holds, so its kind says nothing of how its cells were read.
        is_plain_target = old.role == "target" and not self.saved.recipe.choice(name).merges
        keeps_labels = old.kind in ("text", "category") and name not in self.numeric and not old.number_labels
        kind = old.kind if keeps_labels and not is_plain_target else None
        if self.inverse:
            return SavedColumn(kind=kind, dates=old.dates, order=old.order)
        role = "carried" if old.role == "carried" else None
        return old.but(kind=kind, role=role, span=None if name in self.dispensable else old.span)


def _require_finite_numbers(stage: Stage) -> None:
    for name in text_columns(stage):
        cells = as_text(stage.columns[name].base.values).drop_null()
        words = [label for label in cells.unique().to_pylist() if not looks_like_number(label)]
        if words:
            template = Message(
                "Column {name!q} contains text such as {words!q}, but it had only numbers in the training "
                "table. Fix the file, or replace each text value with a number."
            )
            flag = command_line("--merge", name, words[0], "NUMBER")
            raise Refusal.of("text_for_model", template, flag=flag, name=name, words=words[:2])
    for name, column in stage.columns.items():
        numbers = stage.real.numbers.get(name)
        if numbers is None and pa.types.is_floating(column.base.values.type):
            numbers = arrow.floats(column.base.values)
        if numbers is not None and np.isinf(numbers).any():
            template = Message(
                "Column {name!q} contains infinite values, which a model cannot use. "
                "Fix the file, or treat them as missing."
            )
            flag = " ".join(command_line("--missing", f"{name}={value}") for value in ("inf", "-inf"))
            raise Refusal.of("infinite_for_model", template, flag=flag, name=name)


def _without_formula_guards(stage: Stage, known: Collection[str]) -> Stage:
    """Remove the apostrophe that an export put before a name that a spreadsheet would run as a formula."""
    guarded = [name for name in stage.columns if name[0] == "'" and name not in known]
    names = {name: name[1:] for name in guarded if name[1:] in known}
    columns = [replace(column, name=names.get(name, name)) for name, column in stage.columns.items()]
    return replace(stage, columns={column.name: column for column in columns}) if names else stage


def _with_first_columns(stage: Stage, names: list[str]) -> Stage:
    return replace(stage, columns={name: stage.columns[name] for name in (*names, *stage.columns)})


def _count_rows_outside_study(step: _SavedStep, stage: Stage) -> None:
    with suppress(Refusal), calling_plugin(step.plugin):  # It only counts rows, so it may fail quietly.
        fitted = step.adapter.without(step.fitted, set(step.fitted.reads) - stage.columns.keys())
        if count := len(stage) - len(step.adapter.apply(fitted, stage, Context())):
            template = Message(
                "This step would remove {count:# row|# rows} from a training table, but all rows of another "
                "file are kept."
            )
            step.context().note("rows_outside_study", template, count=count)


def _saved_steps(saved: SavedRecipe, catalogue: Catalogue) -> list[_SavedStep]:
    """Return the steps that apply beyond the training rows. The others' plugins need not be installed."""
    steps = []
    for number, (step, stored) in enumerate(zip(saved.recipe.steps, saved.fitted, strict=True), 1):
        is_only_for_training = saved.has_run and stored is None and catalogue.find(step) is None
        if not step.enabled or is_only_for_training:
            continue
        if (entry := catalogue.entry_for(step)).traits.reach is not Reach.TRAINING:
            steps.append(_restore_step(number, entry, step, stored))
    optional: frozenset[str] = frozenset()
    for at, restored in reversed(list(enumerate(steps))):
        with calling_plugin(restored.plugin):
            if optional and (new_names := restored.adapter.new_names(restored.fitted)):
                renamed = [old for old, new in new_names.items() if new in optional]
                optional = optional.difference(new_names.values(), new_names).union(renamed)
            own = restored.adapter.optional_columns(restored.fitted)
            steps[at] = replace(restored, optional=optional.union(own))
        if restored.adapter.reach is Reach.EVERY_ROW:
            optional = steps[at].optional
    return steps


def _restore_step(number: int, entry: StepEntry, step: Step, stored: StoredFit | None) -> _SavedStep:
    if stored is None:
        template = Message(
            "Step {number}, {title} ({id}), has not been fitted. "
            "Run the recipe on its training table, and save it again."
        )
        raise Refusal.of("step_not_fitted", template, number=number, title=entry.title, id=entry.id)
    with calling_plugin(entry.plugin):
        adapter = entry.adapter(step.options)
        with suppress(ValueError):
            fitted = adapter.restored(stored)
            matches = KeyMatches(adapter.title)
            return _SavedStep(adapter, fitted, entry.plugin, number, frozenset(step.answered), matches)
    template = Message(
        "The saved values of step {number}, {title} ({id}), are damaged. "
        "Run the recipe on its training table, and save it again."
    )
    raise Refusal.of("fit_damaged", template, number=number, title=entry.title, id=entry.id)


def _require_inverse(steps: Sequence[_SavedStep], tally: Tally) -> None:
    for step in steps:
        title = step.adapter.title
        with calling_plugin(step.plugin):
            inverse = step.adapter.inverse()
        if inverse == "none":
            template = Message(
                "Step {number}, {title} ({id}), cannot be reversed. "
                "To get the original values, keep the original columns when you export."
            )
            message = Message(template, number=step.number, title=title, id=step.adapter.method.id)
            raise Refusal.of("no_inverse", message, flag="--keep-originals")
        if inverse == "rough":
            template = Message("{titles} cannot be reversed exactly, so the restored values are approximate.")
            tally.add(Note.of("rough_inverse", template, "warning", titles=[title]))


def _invert(steps: Sequence[_SavedStep], given: Stage, tally: Tally) -> Stage:
    stage = given
    ranges: dict[BaseCells, _Span] = {}
    for step in reversed(steps):
        fitted = step.fitted_for(stage)
        with calling_plugin(step.plugin):
            stage = step.adapter.invert(fitted, stage, step.context())
        ranges |= {stage.columns[name].base: span for name, span in fitted.ranges.items() if span}
    spans = {name: span for name, column in stage.columns.items() if (span := ranges.get(column.base))}
    if all(step.adapter.inverse() == "exact" for step in steps):
        with suppress(Refusal):  # The steps cannot run again if a column did not come back.
            stage = _with_shortest_numbers(steps, stage, given, spans)
    for name, span in spans.items():
        _count_outside(name, stage.real.numbers[name], span, tally, slack=1e-9)
    return stage


def _with_shortest_numbers(
    steps: Sequence[_SavedStep], back: Stage, given: Stage, spans: dict[str, _Span]
) -> Stage:
    """Undo rounding errors, such as 29.849999999999998 for 29.85, where the steps map both to one value."""
    exact = back.real.numbers
    short = dict(exact)
    for name, (low, high) in spans.items():
        if low < high and 1e-9 < (size := max(-low, high)) < 1e15:
            with np.errstate(over="ignore"):
                short[name] = np.round(exact[name], 11 - int(np.log10(size))) + 0.0
    again = back.with_only(replace(back.real, numbers=short))
    for step in steps:
        with calling_plugin(step.plugin):
            again = step.adapter.apply(step.fitted_for(again), again, Context())
    later_names = {column.base: name for name, column in again.columns.items()}
    numbers = dict(exact)
    for name in spans:
        if (later := later_names.get(back.columns[name].base, "")) in given.columns:
            same = again.real.numbers[later] == with_numeric_features(given, [later]).real.numbers[later]
            # Another system's logarithms and powers differ in the last digit. Allowing more would lose data.
            same |= np.isclose(short[name], exact[name], rtol=1e-15, atol=0)
            numbers[name] = np.where(same, short[name], exact[name])
    return back.with_only(replace(back.real, numbers=numbers))


def _count_outside(name: str, values: Floats, span: _Span, tally: Tally, slack: float = 0) -> None:
    """Note the values outside the fitted range. `slack` is the share of it that is forgiven as rounding."""
    low, high = span
    margin = slack * (high / 2 - low / 2)
    if count := np.count_nonzero((values < low - margin) | (values > high + margin)):
        note = Note.of(
            "outside_fitted_range",
            "Column {columns} has {count:# value|# values} outside the training range, {low:.10g} to "
            "{high:.10g}.",
            "warning",
            merged="{count} values in {notes} columns are outside the training range: {columns}.",
            columns=[name],
            count=count,
            low=low,
            high=high,
        )
        tally.add(note)
