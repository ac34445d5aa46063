"""The one way from another table to a stage: for a file, a part of one, or a DataFrame."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...api.context import Context
from ...batches.batch import NUMERIC
from ...messages import Note, Refusal, Tally, command_line, in_quotes, merged, quoted
from ...numerics import arrow
from ...numerics.cell_text import as_text
from ...tables.columns.changed_scale import SCALE_CHANGED
from ...tables.columns.numbers import looks_like_number
from ...tables.settings import Found, Reading
from ...tables.table import Table, require_columns
from ..plugins.catalogue import Catalogue
from ..plugins.faults import calling_plugin
from ..questions import ALWAYS, with_questions
from ..recipes.recipe_file import SavedRecipe
from ..recipes.spec import RecipeSpec
from ..result import require_settled
from ..stages.cell_values import text_columns
from ..stages.numeric_features import with_numeric_features
from ..stages.opening import stage_of
from ..stages.stage import Stage
from ..steps.contract import Reach
from .inverse import inverted, require_inverse
from .ranges import count_outside
from .saved_steps import SavedStep, saved_steps

ABOUT_ABSENT_VALUES = ("missing_not_found", "merge_not_found", "order_not_found")
"""Another file need not hold the values that the recipe names, so these notes on reading are not shown."""
_NOTHING_TO_APPLY = Note.of(
    "nothing_to_apply",
    "Applying never adds or removes rows, and the recipe has no other step, so no step changes a value.",
    "warning",
)
_IF_EDITED = (
    "If the recipe file was edited, it may be damaged: run it on its training table, and save it again."
)


class Replay:
    """Give it a table, whole or part by part, and then read its notes."""

    def __init__(self, saved: SavedRecipe, catalogue: Catalogue, inverse: bool = False) -> None:
        self.inverse, self.saved, self._tally = inverse, saved, Tally()
        self._steps = saved_steps(saved, catalogue)
        changing = [step for step in self._steps if step.adapter.reach is Reach.EVERY_ROW]
        if not changing:
            self._tally.add(_NOTHING_TO_APPLY)
        if inverse:
            self._steps = changing
            require_inverse(changing, self._tally)
        self.reads = {name for step in self._steps for name in step.fitted.reads}
        """The columns that any step reads."""
        self.dispensable = {name for step in changing for name in step.optional} - {saved.recipe.target}
        """The columns that a step drops."""
        self.mapped = [name for step in reversed(self._steps) for name in step.fitted.ranges]
        """The columns whose numbers a step maps, the last step's first."""
        self.numeric = set(self.mapped) | {
            name for name, found in saved.recipe.found.items() if found.kind in NUMERIC and name in self.reads
        }
        """The columns that must not be taken for text, however empty they are."""

    @property
    def notes(self) -> list[Note]:
        tallies = [self._tally, *(step.tally for step in self._steps)]
        places = {name: at for at, name in enumerate(self.saved.recipe.found)}

        def place(note: Note) -> tuple[str, list[int], tuple[str, ...]]:
            """Whichever part of a file a note first came up in."""
            return note.kind, [places.get(name, len(places)) for name in note.columns], note.columns

        return [note for tally in tallies for note in merged(sorted(tally.notes, key=place))]

    def settings(self) -> RecipeSpec:
        """The recipe's choices about reading, as far as they can hold for another file."""
        recipe = self.saved.recipe
        found = {name: self._found_again(name, was) for name, was in recipe.found.items()}
        for name, was in recipe.found.items():
            if was.text_labels and not recipe.choice(name).merges:
                recipe = recipe.with_column(name, kind="text")
            for mark in was.missing:
                recipe = recipe.with_missing(name, mark)
        if not self.inverse:
            return recipe.but(target=None, guess_target=False, found=found)
        # What is inverted is an export, which owes nothing to how the source was saved.
        reading = Reading(code_page=recipe.reading.code_page, keep_all_rows=recipe.reading.keep_all_rows)
        return RecipeSpec(
            reading=reading, guess_target=False, found=found, merge_spellings=False, allow=recipe.allow
        )

    def apply(self, table: Table) -> Stage:
        """All rows come back, in the stage's real block."""
        recipe = self.saved.recipe
        notes = with_questions(table.notes, ALWAYS, recipe.allow)
        require_settled(note for note in notes if self._is_in_the_way(note))
        stage = stage_of(replace(table, roles=dict.fromkeys(table.columns, "carried")))
        if self.inverse:
            return inverted(self._steps, _without_guards(stage, recipe.found), self._tally)
        unseen = {stage.columns[name].untouched for name in self._unseen(stage.columns)}
        order = sorted(recipe.found, key=lambda name: recipe.found[name].position)  # A model goes by it.
        stage = _starting_with(stage, [name for name in order if name in stage.columns])
        for step in self._steps:
            if step.adapter.reach is Reach.STUDY:
                _count_outsiders(step, stage)
            else:
                stage = self._applied(step, stage)
        known = {name: column for name, column in stage.columns.items() if column.untouched not in unseen}
        if recipe.model_ready:
            _require_finite_numbers(replace(stage, columns=known))
        return (
            replace(stage, columns=known) if self._leaves_unseen_out else _starting_with(stage, list(known))
        )

    def layout_notes(self, table: Table, stage: Stage) -> list[Note]:
        """Say how the table's columns differ from the training table's. `apply` made `stage` of it."""
        if self.inverse:
            return []
        notes = []
        # A step may have put its own column in the place of one.
        unseen = [
            name
            for name in self._unseen(table.columns)
            if name not in stage.columns or stage.columns[name].untouched.values is table.columns[name].values
        ]
        if unseen:
            template = "The recipe never saw {columns:column|columns} {columns}. "
            if self._leaves_unseen_out:
                template += (
                    "{columns:It is|They are} left out, since a model would not know {columns:it|them}."
                )
            else:
                template += "{columns:It passes|They pass} through unchanged, after the others."
            flag = "--allow columns_unseen" if self._leaves_unseen_out else ""
            notes.append(Note.of("columns_unseen", template, "warning", columns=unseen, flag=flag))
        features = [name for name, found in self.saved.recipe.found.items() if found.role == "feature"]
        if absent := [
            name for name in features if name not in table.columns and name not in self.dispensable
        ]:
            template = (
                "The file lacks the {columns:feature|features} {columns}, which the recipe's table had. "
                "A model that was trained on that table will need {columns:it|them}."
            )
            notes.append(Note.of("features_absent", template, "warning", columns=absent))
        return notes

    @property
    def _leaves_unseen_out(self) -> bool:
        return self.saved.recipe.model_ready and "columns_unseen" not in self.saved.recipe.allow

    def _unseen(self, names: Collection[str]) -> list[str]:
        found = self.saved.recipe.found
        return [name for name in names if name not in found] if found else []

    def _is_in_the_way(self, note: Note) -> bool:
        """A question about a column that no step reads stops nothing, unless its numbers may be far off."""
        return not note.columns or note.kind == SCALE_CHANGED or not self.reads.isdisjoint(note.columns)

    def _applied(self, step: SavedStep, stage: Stage) -> Stage:
        fitted = step.fitted_for(stage)
        require_columns(fitted.reads, stage.columns)
        stage = with_numeric_features(stage, fitted.ranges)
        for name, span in fitted.ranges.items():
            if span and not stage.columns[name].edits:
                count_outside(name, stage.real.numbers[name], span, self._tally)
        with calling_plugin(step.plugin, _IF_EDITED):
            return step.adapter.apply(fitted, stage, step.context())

    def _found_again(self, name: str, was: Found) -> Found:
        """Numbers are not forced on a column, since that would turn any text in it into gaps."""
        # A target is a category whatever it holds, so its kind says nothing of how its cells were read.
        is_spelled = was.kind in ("text", "category") and name not in self.numeric and not was.number_labels
        if was.role == "target" and not self.saved.recipe.choice(name).merges:
            is_spelled = False
        kind = was.kind if is_spelled else None
        if self.inverse:
            return Found(kind=kind, dates=was.dates, order=was.order)
        role = "carried" if was.role == "carried" else None
        return was.but(kind=kind, role=role, span=None if name in self.dispensable else was.span)


def _require_finite_numbers(stage: Stage) -> None:
    for name in text_columns(stage):
        cells = as_text(stage.columns[name].untouched.values).drop_null()
        words = [label for label in cells.unique().to_pylist() if not looks_like_number(label)]
        if words:
            raise Refusal(
                f"Column {in_quotes(name)} holds text such as {quoted(words[:2])}, "
                "where the recipe's table had numbers. A model takes only numbers, "
                "so correct the file, or say which number each label means.",
                flag=command_line("--merge", name, words[0], "NUMBER"),
            )
    for name, column in stage.columns.items():
        numbers = stage.real.numbers.get(name)
        if numbers is None and pa.types.is_floating(column.untouched.values.type):
            numbers = arrow.floats(column.untouched.values)
        if numbers is not None and np.isinf(numbers).any():
            raise Refusal(
                f"Column {in_quotes(name)} holds infinite values, which no model takes. "
                "Correct the file, or treat them as missing.",
                flag=" ".join(command_line("--missing", f"{name}={value}") for value in ("inf", "-inf")),
            )


def _without_guards(stage: Stage, known: Collection[str]) -> Stage:
    """An export put an apostrophe before a name that a spreadsheet would run as a formula."""
    names = {
        name: name[1:] for name in stage.columns if name[0] == "'" and name[1:] in known and name not in known
    }
    columns = [replace(column, name=names.get(name, name)) for name, column in stage.columns.items()]
    return replace(stage, columns={column.name: column for column in columns}) if names else stage


def _starting_with(stage: Stage, names: list[str]) -> Stage:
    return replace(stage, columns={name: stage.columns[name] for name in (*names, *stage.columns)})


def _count_outsiders(step: SavedStep, stage: Stage) -> None:
    with suppress(Refusal), calling_plugin(step.plugin):  # It removes nothing, so it needs nothing either.
        fitted = step.adapter.without(step.fitted, set(step.fitted.reads) - stage.columns.keys())
        if count := len(stage) - len(step.adapter.apply(fitted, stage, Context())):
            template = "It would remove {count:# row|# rows} from a training table. Applying keeps every row."
            step.add_note(Note.of("rows_outside_study", template, "warning", count=count))
