"""Runs a resampler plugin as a step, which adds or removes training rows, and finds duplicates for it.

If the plugin cannot handle categories or missing values, categories are left out and the mean fills in. Each
new row then inherits its first parent's categories and missing values.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...api.context import Context, refuse_on_overflow
from ...api.method import Purpose
from ...api.resampler import CheckedChange, Resampler, checked_change
from ...api.rows import CheckedRows, Rows
from ...messages import Message, Refusal
from ...numerics.arrays import MISSING_CODE, Flags, Ints, take_rows
from ...numerics.distance import Metric
from ...numerics.equal_rows import first_equal
from ...numerics.search import nearest
from ...numerics.statistics import mean_and_sd
from ...tables.columns.names import is_bookkeeping
from ...tables.table import require_columns
from ..stages.block import Block
from ..stages.lookup import gather
from ..stages.stage import Stage
from .contract import Adapter, Fitted, Reach


@dataclass(frozen=True, eq=False, kw_only=True)
class _FittedChange(Fitted):
    """Holds what a resampler adds and removes. It suits only the rows it was given, and is never stored."""

    change: CheckedChange


class ResamplerAdapter(Adapter[Resampler]):
    reach = Reach.TRAINING
    uses_seed = True

    def __init__(self, method: Resampler) -> None:
        super().__init__(method)
        self.balances = method.purpose is not Purpose.PREPARE
        self.is_slow = method.is_slow
        self.picks_columns = method.compares_columns
        self.default_columns_title = Message("All columns").template if method.compares_columns else ""

    def fit(self, stage: Stage, picked: tuple[str, ...] | None, context: Context) -> Fitted:
        rows = _usable_rows(stage, self.method, context)
        if self.picks_columns:
            rows = replace(rows, _duplicates=_first_duplicates(stage, picked))
            context = replace(context, columns=picked or ())
        shown = _without_unsupported(rows, self.method, context)
        share = 1 if shown is rows else 0.8
        change = checked_change(self.method.resample(shown, context.part(0, share)), shown)
        if shown is not rows:
            is_real = stage.resampler_input.ids < stage.source_rows
            added = _inherit_from_parents(change.added, rows, shown, is_real, context.part(share, 1))
            change = replace(change, added=added)
        return _FittedChange(columns=picked or (), change=change, asked=change.asked)

    def apply(self, fitted: Fitted, stage: Stage, context: Context) -> Stage:
        assert isinstance(fitted, _FittedChange)
        after = _apply_change(stage, fitted.change, self.title, context)
        if fitted.asked is not None:
            for label in np.flatnonzero(fitted.asked != after.counts):
                context.note(
                    "amount_missed",
                    "Class {classes} has {count:# row|# rows} after this step, instead of the requested "
                    "{asked}.",
                    merged="{notes} classes do not have the requested size after this step: {classes}.",
                    classes=[stage.class_names[label]],
                    count=after.counts[label],
                    asked=fitted.asked[label],
                )
        return after

    def choices(self, stage: Stage) -> list[str]:
        return [column.name for column in stage.non_targets] if self.picks_columns else []

    def sentence(self, columns: Message, added: int | None, removed: int | None) -> Message:
        if added is None:
            return self.title
        if added and removed:
            template = Message("{title}: add {added:# row|# rows}, remove {removed}")
        elif added:
            template = Message("{title}: add {added:# row|# rows}")
        elif removed:
            template = Message("{title}: remove {removed:# row|# rows}")
        else:
            template = Message("{title}: no change")
        return Message(template, added=added, removed=removed, title=self.title)


def _usable_rows(stage: Stage, method: Resampler, context: Context) -> Rows:
    if stage.target is None:
        raise Refusal.of(
            "no_target",
            "Balancing needs a target. Choose the column that contains the classes as the target.",
        )
    if method.needs_features and not stage.number_names and not stage.category_names:
        raise Refusal.of(
            "no_features",
            "This method needs at least one feature. Make a number or category column a feature.",
        )
    target = stage.target.name
    if not len(stage.resampler_input.rows):
        template = Message(
            "There are no classes to balance, because {name!q} is missing in every row. "
            "Choose another target."
        )
        raise Refusal.of("target_empty", template, name=target)
    if unlabelled := len(stage) - len(stage.resampler_input.rows):
        template = Message(
            "The target {columns} is missing in {count:# row|# rows}. "
            "This step keeps {count:that row|those rows} unchanged."
        )
        context.note("rows_without_class", template, columns=[target], count=unlabelled)
    if stage.resampler_input.infinite:
        template = Message(
            "This step treats infinite values in {columns} as missing. The real rows are not changed."
        )
        context.note("infinite_values", template, columns=stage.resampler_input.infinite)
    return stage.resampler_input.rows


def _first_duplicates(stage: Stage, picked: tuple[str, ...] | None) -> Ints:
    """For each row that the resampler is given, find the first with the same class and the same cells."""
    if picked is None:
        every = dict.fromkeys([*stage.columns.values(), *stage.lineage.carried])
        columns = [column for column in every if not is_bookkeeping(column.name)]
    else:
        require_columns(picked, stage.columns)
        columns = [stage.columns[name] for name in picked]
    if not columns:
        template = Message("This step has no columns to compare. Choose at least one.")
        raise Refusal.of("no_columns", template, flag="column=NAME")
    rows = gather(stage, stage.resampler_input.ids)
    codes = [rows.labels]
    numbers = []
    for column in columns:
        if column.role == "carried":  # A copy counts as having its original's cell.
            originals = stage.lineage.originals(rows.ids, len(column.base.values))
            codes.append(np.append(column.levels.codes, MISSING_CODE)[originals])
        elif column.name in rows.categories:
            codes.append(rows.categories[column.name])
        elif column.name in rows.numbers:
            numbers.append(column.name)
    return first_equal(rows.number_matrix(numbers), np.column_stack(codes))


def _apply_change(stage: Stage, change: CheckedChange, title: Message, context: Context) -> Stage:
    given = stage.resampler_input
    lineage = stage.lineage
    made = []
    for batch in change.added:
        made.append(given.block_of(batch, lineage.next_id))
        lineage = lineage.with_addition(title, batch, given.rows, given.ids)
    grown = replace(stage, new=Block.join([stage.new, *made]), lineage=lineage)
    if not len(change.dropped):
        return grown
    ids = np.concatenate([given.ids, *(block.ids for block in made)])
    labels = np.concatenate([given.rows.labels, *(block.labels for block in made)])
    gone = np.zeros(lineage.next_id, bool)
    gone[ids[_spare_whole_classes(change.dropped, labels, stage.class_names, context)]] = True
    return grown.without_rows(gone, title)


def _spare_whole_classes(dropped: Ints, labels: Ints, names: tuple[str, ...], context: Context) -> Ints:
    had, lost = (np.bincount(part, minlength=len(names)) for part in (labels, labels[dropped]))
    emptied = (lost == had) & (had > 0)
    for label in np.flatnonzero(emptied):
        context.note(
            "class_spared",
            "No rows of class {classes} are removed, because this step would have removed all of them.",
            merged="No rows are removed from {notes} classes, because this step would have removed all "
            "their rows: {classes}.",
            classes=[names[label]],
        )
    return dropped[~emptied[labels[dropped]]]


def _without_unsupported(rows: Rows, method: Resampler, context: Context) -> Rows:
    """Return the rows without the categories or missing values that the method does not handle."""
    if rows.category_names and not method.handles_categories:
        if not rows.number_names:
            raise Refusal.of(
                "only_categories",
                "This method works only on numbers, but all the features are categories. "
                "Choose another method.",
            )
        context.note(
            "categories_ignored",
            "This method works only on numbers, so it ignores {columns}. "
            "Any synthetic row copies {columns:this value|these values} from its original row.",
            columns=rows.category_names,
        )
        rows = replace(rows, categories=rows.categories[:, :0], category_names=())
    if not method.handles_gaps and (is_missing := np.isnan(rows.numbers)).any():
        context.note(
            "gaps_seen_as_mean",
            "This method cannot handle missing values, so it calculates with the column mean in {columns}. "
            "The values stay missing in the real rows, and in synthetic rows made from them.",
            columns=[rows.number_names[at] for at in np.flatnonzero(is_missing.any(axis=0))],
        )
        means = np.array([mean_and_sd(column)[0] for column in rows.numbers.T])
        rows = replace(rows, numbers=np.where(is_missing, means, rows.numbers))
    return rows


def _inherit_from_parents(
    added: Sequence[CheckedRows], rows: Rows, shown: Rows, is_real: Flags, context: Context
) -> tuple[CheckedRows, ...]:
    """Give the rows that were made from `shown` their first parents' categories and missing values."""
    if orphans := sum(np.count_nonzero(batch.parents[:, 0] == MISSING_CODE) for batch in added):
        context.note(
            "parents_guessed",
            "This method does not report an original row for {count:# synthetic row|# synthetic rows}, so "
            "the nearest real row of the same class is used.",
            count=orphans,
        )
    hid_categories = shown.category_names != rows.category_names
    batches = []
    for done, batch in enumerate(added):
        parents = _with_first_parents(batch, shown, is_real, context.turn(done, len(added)))
        firsts = parents[:, 0]
        is_missing = np.isnan(take_rows(rows.numbers, firsts)) & ~np.isnan(take_rows(shown.numbers, firsts))
        categories = take_rows(rows.categories, firsts) if hid_categories else batch.categories
        numbers = np.where(is_missing, np.nan, batch.numbers)
        batches.append(replace(batch, numbers=numbers, categories=categories, parents=parents))
    return tuple(batches)


def _with_first_parents(batch: CheckedRows, shown: Rows, is_real: Flags, context: Context) -> Ints:
    is_orphan = batch.parents[:, 0] == MISSING_CODE
    if not is_orphan.any():
        return batch.parents
    parents = batch.parents.astype(np.intp)
    labels = np.unique(batch.labels[is_orphan])
    metric = Metric.fit(shown.numbers, standardised=True)
    for done, label in enumerate(labels):
        orphans = np.flatnonzero(is_orphan & (batch.labels == label))
        own = shown.labels == label
        # Earlier steps may have left the class only synthetic rows, or none.
        among = np.flatnonzero(next(rows for rows in (own & is_real, own, np.ones_like(own)) if rows.any()))
        with refuse_on_overflow():
            pool = metric.to_points(shown.numbers, shown.categories, among)
            queries = metric.to_points(batch.numbers, batch.categories, orphans)
        found = nearest(queries, pool, 1, context.turn(done, len(labels)).progress)[0][:, 0]
        groups = first_equal(pool.numbers, pool.categories)
        parents[orphans, 0] = among[_any_equal(found, groups, context.rng)]
    return parents


def _any_equal(found: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    """Pick at random among the rows that equal each found one, as they may differ in what was withheld."""
    order = np.argsort(groups, kind="stable")
    starts, ends = (np.searchsorted(groups[order], groups[found], side) for side in ("left", "right"))
    return order[rng.integers(starts, ends)]
