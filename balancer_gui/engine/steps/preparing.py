"""Runs a preparer plugin as a step, which either edits the table's columns or removes rows."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa

from ...api.context import Context
from ...api.method import State, checked_state
from ...api.preparer import Edit, Preparer, checked_edit, default_sentence
from ...batches.batch import Batch, Column
from ...messages import Message, Refusal
from ...numerics.arrays import Ints, code_counts, read_only
from ...tables.table import NamedInSteps, require_columns
from ..recipes.recipe_file import StoredFit
from ..stages.block import Block
from ..stages.editing import apply_edits
from ..stages.preparer_input import ColumnsIn, column_in
from ..stages.stage import PARTS, Part, Stage
from .contract import Adapter, Fitted, Reach, context_for, note_empty_in_new_rows
from .cross_fitting import CrossFit, draw_folds, note_labels_in_one_fold


class PreparerAdapter(Adapter[Preparer]):
    def __init__(self, method: Preparer) -> None:
        super().__init__(method)
        self.learns = type(method).fit is not Preparer.fit
        self.picks_columns = method.picks_columns
        self.uses_seed = method.is_cross_fitted()
        self.reads_all_rows = method.reads_all_rows
        if type(method).default_columns is not Preparer.default_columns:
            self.default_columns_title = method.default_columns_title
        if method.removes_rows:
            self.reach = Reach.TRAINING if self.learns else Reach.STUDY

    def fit(self, stage: Stage, picked: tuple[str, ...] | None, context: Context) -> Fitted:
        if self.reads_all_rows and stage.classes_fixed:
            raise Refusal.of(
                "needs_all_rows",
                "This step needs all rows, so it must come before any step that balances or learns from the "
                "rows. Move it to the top of the list.",
            )
        offered = ColumnsIn(stage, stage.real)
        if not self.picks_columns:
            picked = ()
        elif picked is None:
            picked = tuple(self.method.default_columns(offered))
        columns = tuple(dict.fromkeys(picked))
        reads = [*columns, *self.method.also_reads(offered)]
        self._check_columns(stage, columns, reads)
        inputs = {name: (stage.columns[name].kind, stage.columns[name].role) for name in reads}
        fitted = Fitted(columns=columns, inputs=inputs)
        batch = _training_batch(fitted, stage, stage.real)
        context = replace(context, columns=columns)
        self.method.check(batch, context)
        if not self.learns and type(self.method).lay_out is Preparer.lay_out:
            return fitted
        if not self.learns:
            state = self.method.lay_out(ColumnsIn(stage, stage.real.emptied()), context)
            return replace(fitted, state=checked_state(state, self.method.learns))
        if not self.method.is_cross_fitted():
            return replace(fitted, state=checked_state(self.method.fit(batch, context), self.method.learns))
        state = checked_state(self.method.fit(batch, context.part(0, 0.2)), self.method.learns)
        fitted = replace(fitted, state=state)
        return replace(fitted, cross_fit=self._cross_fit(fitted, stage, context.part(0.2, 1)))

    def apply(self, fitted: Fitted, stage: Stage, context: Context) -> Stage:
        require_columns(fitted.inputs, stage.columns)
        edits = self._edits(self.method.transform, fitted, stage, context)
        if self.method.removes_rows:
            return self._without_rows(stage, edits, context)
        if fitted.cross_fit is not None:
            edits |= self._out_of_fold(edits, fitted, stage, context)
        made_from = tuple(stage.columns[name].units for name in fitted.inputs)
        after = apply_edits(stage, edits, repr(self.method), made_from)
        if any(after.columns[new.name].role == "feature" for new in edits["real"].add):
            note_empty_in_new_rows(stage, fitted.inputs, context)
        return after

    def sentence(self, columns: Message, added: int | None, removed: int | None) -> Message:
        """Describe the step. The method gets English phrases, translated if it returns a message."""
        if type(self.method).sentence is Preparer.sentence:
            return default_sentence(self.method, columns)
        rows = Message("rows") if removed is None else Message("{count:# row|# rows}", count=removed)
        sentence = self.method.sentence(columns.english, rows.english)
        if not isinstance(sentence, Message):
            return Message(str(sentence))
        phrases = {"columns": columns, "rows": rows}
        unchanged = [name for name, phrase in phrases.items() if sentence.values.get(name) is phrase.english]
        return Message(sentence.template, **sentence.values | {name: phrases[name] for name in unchanged})

    def inverse(self) -> Literal["none", "rough", "exact"]:
        return "exact" if self.method.has_inverse() else "none"

    def invert(self, fitted: Fitted, stage: Stage, context: Context) -> Stage:
        inputs = {name: (column.kind, column.role) for name, column in stage.columns.items()}
        edits = self._edits(self.method.inverse, Fitted(state=fitted.state, inputs=inputs), stage, context)
        return apply_edits(stage, edits, repr(self.method), "inverse")

    def choices(self, stage: Stage) -> list[str]:
        columns = stage.columns.values() if self.method.takes_target else stage.non_targets
        return [column.name for column in columns]

    def rules_out(self, picked: Collection[str]) -> NamedInSteps:
        """Rule them out as the target. Naming an ID in a step that drops it must not make it a feature."""
        return NamedInSteps(not_target=frozenset(() if self.method.takes_target else picked))

    def stored(self, fitted: Fitted) -> StoredFit | None:
        if self.reach is Reach.TRAINING:
            return None
        return StoredFit.of(fitted.state, columns=fitted.columns, inputs=fitted.inputs)

    def restored(self, stored: StoredFit) -> Fitted:
        lacks_columns = self.picks_columns and self.method.needs_columns and not stored.columns
        if lacks_columns or stored.ranges or not set(stored.columns) <= set(stored.inputs):
            raise ValueError
        return Fitted(columns=stored.columns, state=stored.state_as(self.method.learns), inputs=stored.inputs)

    def optional_columns(self, fitted: Fitted) -> Collection[str]:
        targets = [name for name, (_, role) in fitted.inputs.items() if role == "target"]
        return [*targets, *self.method.optional_columns(list(fitted.inputs), fitted.state)]

    def answerable_options(self) -> Collection[str]:
        return () if self.learns else self.method.answerable_options()

    def new_names(self, fitted: Fitted) -> Mapping[str, str]:
        given = {name: Column(name, *seen, partial(pa.nulls, 0)) for name, seen in fitted.inputs.items()}
        batch = Batch(0, tuple(given[name] for name in fitted.columns), given)
        with suppress(Exception):  # Applying it to real rows will report what is wrong.
            return self.method.transform(batch, fitted.state, Context(columns=fitted.columns)).rename
        return {}

    def without(self, fitted: Fitted, absent: Collection[str]) -> Fitted:
        return replace(
            fitted,
            columns=tuple(name for name in fitted.columns if name not in absent),
            inputs={name: seen for name, seen in fitted.inputs.items() if name not in absent},
        )

    def _check_columns(self, stage: Stage, picked: tuple[str, ...], reads: list[str]) -> None:
        require_columns(reads, stage.columns)
        if self.picks_columns and self.method.needs_columns and not picked:
            template = Message("This step has no columns to work on. Choose at least one.")
            raise Refusal.of("no_columns", template, flag="column=NAME")
        if stage.target is not None and stage.target.name in picked and not self.method.takes_target:
            template = Message(
                "Column {name!q} is the target, so this step cannot use it. "
                "Choose other columns, or another target."
            )
            raise Refusal.of("target_picked", template, name=stage.target.name)

    def _cross_fit(self, fitted: Fitted, stage: Stage, context: Context) -> CrossFit:
        folds = draw_folds(stage, context.rng)
        note_labels_in_one_fold(stage, fitted.columns, folds, context)
        rows = stage.real.with_columns(list(fitted.inputs))
        count = int(folds.max()) + 1
        states = []
        for fold in range(count):
            batch = _training_batch(fitted, stage, rows.where(folds[rows.ids] != fold))
            quiet = replace(context.turn(fold, count), warn=lambda _text: None)
            states.append(checked_state(self.method.fit_fold(batch, fitted.state, quiet), self.method.learns))
        return CrossFit(folds, states)

    def _out_of_fold(
        self, edits: Mapping[Part, Edit], fitted: Fitted, stage: Stage, context: Context
    ) -> dict[Part, Edit]:
        assert fitted.cross_fit is not None
        quiet = replace(context.part(1, 1), columns=fitted.columns, warn=lambda _text: None)
        combined: dict[Part, Edit] = {}
        for part, edit in edits.items():
            if part != "test":
                batch = _batch(fitted, stage, stage.block(part))
                answers = (self.method.transform(batch, state, quiet) for state in fitted.cross_fit.states)
                by_fold = [checked_edit(answer, batch, False) for answer in answers]
                combined[part] = fitted.cross_fit.combined(stage, stage.block(part), edit, by_fold)
        return combined

    def _edits(
        self, rule: Callable[[Batch, State, Context], Edit], fitted: Fitted, stage: Stage, context: Context
    ) -> dict[Part, Edit]:
        if self.reads_all_rows:
            return self._edits_of_all_rows(rule, fitted, stage, replace(context, columns=fitted.columns))
        parts = PARTS
        if self.method.removes_rows:
            parts = ("real", "new") if self.reach is Reach.TRAINING else ("real", "new", "test")
        edits = {}
        context = replace(context, columns=fitted.columns)
        for part in parts:
            if len(block := stage.block(part)) or part == "real":  # With no rows, it still gives the columns.
                batch = _batch(fitted, stage, block)
                own = context_for(part, context)
                own.progress(0)
                edits[part] = checked_edit(rule(batch, fitted.state, own), batch, self.method.removes_rows)
        return edits

    def _edits_of_all_rows(
        self, rule: Callable[[Batch, State, Context], Edit], fitted: Fitted, stage: Stage, context: Context
    ) -> dict[Part, Edit]:
        """Include the rows that steps removed, since those steps remove no row of another file."""
        if not len(stage.removed):
            batch = _batch(fitted, stage, stage.real)
            return {"real": checked_edit(rule(batch, fitted.state, context), batch, False)}
        rows = Block.join([stage.real, stage.removed])
        rows = rows.take(np.argsort(rows.ids))
        batch = _batch(fitted, replace(stage, removed=rows), rows)  # As removed rows, they may lack dates.
        edit = checked_edit(rule(batch, fitted.state, context), batch, False)

        def of_block(block: Block) -> Edit:
            places = np.searchsorted(rows.ids, block.ids)
            return replace(edit, add=[replace(new, values=new.values.take(places)) for new in edit.add])

        return {"real": of_block(stage.real), "removed": of_block(stage.removed)}

    def _without_rows(self, stage: Stage, edits: dict[Part, Edit], context: Context) -> Stage:
        gone = np.zeros(stage.lineage.next_id, bool)
        for part, edit in edits.items():
            gone[stage.block(part).ids[edit.remove]] = True
            _note_removed(stage, stage.block(part).labels[edit.remove], context_for(part, context))
        if self.reach is Reach.STUDY and not gone.any():
            context.note("no_rows_removed", "This step does not remove any rows from this table.")
        after = stage.without_rows(gone, self.title)
        lost = np.flatnonzero((after.counts == 0) & (stage.counts > 0))
        if self.reach is Reach.TRAINING and len(lost):
            template = Message("This step removes all training rows of {classes:class|classes} {classes}.")
            context.note("class_removed", template, classes=[stage.class_names[label] for label in lost])
        return after


def _batch(fitted: Fitted, stage: Stage, block: Block) -> Batch:
    given = {name: column_in(stage, block, name, seen) for name, seen in fitted.inputs.items()}
    return Batch(len(block), tuple(given[name] for name in fitted.columns), given)


def _training_batch(fitted: Fitted, stage: Stage, block: Block) -> Batch:
    labels = None if stage.classes is None else read_only(block.labels)
    batch = _batch(fitted, stage, block)
    return replace(batch, labels=labels, capacity=stage.column_capacity, class_names=stage.class_names)


def _note_removed(stage: Stage, labels: Ints, context: Context) -> None:
    counts = code_counts(labels, len(stage.class_names))
    if lost := {stage.class_names[label]: int(counts[label]) for label in np.flatnonzero(counts)}:
        sizes = [
            Message("{count} from class {name!q}", count=count, name=name) for name, count in lost.items()
        ]
        template = Message("This step removes {count:# row|# rows}: {sizes}.")
        context.note("rows_removed", template, classes=lost, count=len(labels), sizes=sizes)
    elif len(labels):
        context.note("rows_removed", "This step removes {count:# row|# rows}.", count=len(labels))
