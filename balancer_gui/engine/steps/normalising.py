"""Runs a normaliser plugin as a step: it fits on the real training rows, and maps or inverts any rows."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ...api.context import Context
from ...api.method import State, checked_state
from ...api.normaliser import ByColumn, ByColumnAndGroup, ColumnNormaliser, Normaliser, checked_values
from ...messages import Message, Note, Refusal, Text, as_note
from ...numerics.arrays import Floats, read_only
from ...numerics.statistics import Span, all_finite, spans_of
from ...tables.table import NamedInSteps, require_columns
from ..recipes.recipe_file import StoredFit
from ..stages.block import Block
from ..stages.cell_values import with_numeric_features
from ..stages.stage import Part, Stage
from .contract import Adapter, Fitted, context_for, note_empty_in_new_rows
from .grouping import check_group, fit_groups, groups_in, map_groups


class NormaliserAdapter(Adapter[Normaliser]):
    default_columns_title = Message("All numeric features").template
    normalises = True

    def __init__(self, method: Normaliser) -> None:
        super().__init__(method)
        self._group = method._group_column() if isinstance(method, ColumnNormaliser) else ""

    def fit(self, stage: Stage, picked: tuple[str, ...] | None, context: Context) -> Fitted:
        columns = _checked_columns(stage, picked, self._group)
        rows = with_numeric_features(stage, columns).real
        _note_new_features(stage, columns, context)
        context = replace(context, columns=columns)
        values, spans = _finite_with_spans(rows.number_matrix(columns), context)
        method = self.method
        labels = None if stage.classes is None else read_only(rows.labels)
        if isinstance(method, ColumnNormaliser) and type(method).fit is ColumnNormaliser.fit:
            learned = method._fit_with_spans(spans, read_only(values), labels, context)
        else:
            learned = method.fit(read_only(values), labels, context)
        ranges = [None if math.isnan(span.low) else (span.low, span.high) for span in spans]
        state = checked_state(learned, method.state_type())
        fitted = Fitted(columns=columns, state=state, ranges=dict(zip(columns, ranges, strict=True)))
        return self._with_groups(fitted, stage, values, context) if self._group else fitted

    def apply(self, fitted: Fitted, stage: Stage, context: Context) -> Stage:
        def transform(values: Floats, block: Block, context: Context) -> Floats:
            explained: set[str] = set()

            def warn(text: Text | Note) -> None:
                explained.update(as_note(text).columns)
                context.warn(text)

            method = self.method
            state: Any = fitted.state
            own = replace(context, warn=warn)
            if self._group:
                result = self._by_group(method.transform, fitted, stage, block, values, own)
                is_finite = all_finite(result)
            elif (
                isinstance(method, ColumnNormaliser) and type(method).transform is ColumnNormaliser.transform
            ):
                result, is_finite = method._transform_and_check_finite(values, state, own)
            else:
                result = checked_values(method.transform(values, state, own), values, method)
                is_finite = all_finite(result)
            if not is_finite:
                _note_lost_values(values, result, explained, context)
            return result

        return self._map_columns(fitted, stage, transform, context)

    def sentence(self, columns: Message, added: int | None, removed: int | None) -> Message:
        if self._group:
            template = Message("{title}: {columns}, by {group!q}")
            return Message(template, title=self.title, columns=columns, group=self._group)
        return Message("{title}: {columns}", title=self.title, columns=columns)

    def inverse(self) -> Literal["none", "rough", "exact"]:
        if not self.method.has_inverse():
            return "none"
        return "exact" if self.method.inverse_is_exact() else "rough"

    def invert(self, fitted: Fitted, stage: Stage, context: Context) -> Stage:
        def undo(values: Floats, block: Block, context: Context) -> Floats:
            if self._group:
                return self._by_group(self.method.inverse, fitted, stage, block, values, context)
            return checked_values(self.method.inverse(values, fitted.state, context), values, self.method)

        return self._map_columns(fitted, stage, undo, context)

    def choices(self, stage: Stage) -> list[str]:
        return [column.name for column in stage.non_targets if column.holds_numbers]

    def rules_out(self, picked: Collection[str]) -> NamedInSteps:
        return NamedInSteps(not_ids=frozenset(picked), not_target=frozenset(picked))

    def stored(self, fitted: Fitted) -> StoredFit:
        inputs = {"inputs": fitted.inputs} if fitted.inputs else {}
        return StoredFit.of(fitted.state, ranges=fitted.ranges, **inputs)

    def restored(self, stored: StoredFit) -> Fitted:
        state = stored.state_as(self._state_type())
        filled = {name for name, span in stored.ranges.items() if span}
        if not stored.ranges or (isinstance(state, ByColumn) and filled != {*state.columns, *state.constant}):
            raise ValueError
        if list(stored.inputs) != ([self._group] if self._group else []):
            raise ValueError
        return Fitted(columns=tuple(stored.ranges), state=state, ranges=stored.ranges, inputs=stored.inputs)

    def without(self, fitted: Fitted, absent: Collection[str]) -> Fitted:
        if type(self.method).transform is not ColumnNormaliser.transform:
            return fitted
        ranges = {name: span for name, span in fitted.ranges.items() if name not in absent}
        return replace(fitted, columns=tuple(ranges), ranges=ranges)

    def _state_type(self) -> type[State]:
        if self._group:
            return ByColumnAndGroup[self.method.learns]  # type: ignore[name-defined]
        return self.method.state_type()

    def _with_groups(self, fitted: Fitted, stage: Stage, values: Floats, context: Context) -> Fitted:
        assert isinstance(self.method, ColumnNormaliser)
        groups = groups_in(stage, stage.real, self._group)
        check_group(stage, groups)
        note_empty_in_new_rows(stage, [self._group], context)
        labels = None if stage.classes is None else stage.real.labels
        learned = dict(fitted.state, groups=fit_groups(self.method, values, labels, groups, context))
        state = checked_state(self._state_type().model_validate(learned), self._state_type())
        return replace(fitted, state=state, inputs={self._group: (groups.kind, groups.role)})

    def _by_group(
        self,
        rule: Callable[[Floats, Any, Context], Floats],
        fitted: Fitted,
        stage: Stage,
        block: Block,
        values: Floats,
        context: Context,
    ) -> Floats:
        assert isinstance(fitted.state, ByColumnAndGroup)
        groups = groups_in(stage, block, self._group, fitted.inputs[self._group])
        return map_groups(rule, values, fitted.state, groups, context)

    def _map_columns(
        self, fitted: Fitted, stage: Stage, rule: Callable[[Floats, Block, Context], Floats], context: Context
    ) -> Stage:
        require_columns(fitted.columns, stage.columns)
        stage = with_numeric_features(stage, fitted.columns)
        context = replace(context, columns=fitted.columns)

        def map_block(part: Part, block: Block) -> Block:
            if not len(block) or not fitted.columns:
                return block
            values = block.number_matrix(fitted.columns)
            result = np.asfortranarray(rule(values, block, context_for(part, context)))
            columns = dict(zip(fitted.columns, result.T, strict=True))
            return replace(block, numbers={**block.numbers, **columns})

        by = repr(self.method)
        changed = {name: stage.columns[name].edited(by, self.method.keeps_units) for name in fitted.columns}
        return replace(stage.with_blocks(map_block), columns={**stage.columns, **changed})


def _checked_columns(stage: Stage, picked: tuple[str, ...] | None, group: str) -> tuple[str, ...]:
    defaults = tuple(name for name in stage.number_names if name != group)
    columns = defaults if picked is None else tuple(dict.fromkeys(picked))
    if not columns:
        raise Refusal.of(
            "no_columns",
            "There are no numeric features to normalise. "
            "Make a numeric column a feature, or choose columns for this step."
            if picked is None
            else "No columns are chosen. Choose at least one numeric column to normalise.",
        )
    require_columns(columns, stage.columns)
    if stage.target is not None and stage.target.name in columns:
        template = Message(
            "Column {name!q} is the target, so it cannot be normalised. "
            "Choose other columns, or another target."
        )
        raise Refusal.of("target_picked", template, name=stage.target.name)
    if group and group in columns:
        template = Message(
            "Column {name!q} is the group, so this step cannot also change it. Leave it out of the columns."
        )
        raise Refusal.of("group_picked", template, name=group)
    return columns


def _note_new_features(stage: Stage, columns: tuple[str, ...], context: Context) -> None:
    for name in columns:
        if name in stage.real.categories:
            context.note(
                "category_made_number",
                "This step changes column {columns} from a category to a number.",
                merged="This step changes {notes} columns from categories to numbers: {columns}.",
                columns=[name],
            )
        elif name not in stage.real.numbers:
            context.note(
                "carried_made_number",
                "Column {columns} was not used. This step makes it a numeric feature.",
                merged="This step makes numeric features from {notes} columns that were not used: {columns}.",
                columns=[name],
            )
    note_empty_in_new_rows(stage, columns, context)


def _finite_with_spans(values: Floats, context: Context) -> tuple[Floats, list[Span]]:
    spans = spans_of(values)
    if not any(math.isinf(span.low) or math.isinf(span.high) for span in spans):
        return values, spans
    for name, count in zip(context.columns, np.isinf(values).sum(axis=0), strict=True):
        if count:
            context.note(
                "infinite_values",
                "Column {columns} has {count:# infinite value|# infinite values}. "
                "This step learns only from the finite values.",
                merged="{notes} columns have infinite values: {columns}. "
                "This step learns only from the finite values.",
                columns=[name],
                count=count,
            )
    return _finite_with_spans(np.where(np.isinf(values), np.nan, values), context)


def _note_lost_values(given: Floats, result: Floats, explained: Collection[str], context: Context) -> None:
    counts = (np.isfinite(given) & ~np.isfinite(result)).sum(axis=0)
    for name, lost in zip(context.columns, counts, strict=True):
        if lost and name not in explained:
            context.note(
                "values_lost",
                "{count:# value|# values} in column {columns} became missing or infinite.",
                merged="{count} values in {notes} columns became missing or infinite: {columns}.",
                columns=[name],
                count=lost,
            )
