"""Splits the test set off, at random, by time or by file, and warns of a poor split.

It also drops rows that would leak: those of an earlier oversampling, and training rows from the test period.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow.compute as pc

from ...messages import Message, Note, Refusal, Remedy
from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE, Flags, Ints
from ...tables.settings import allow_remedy
from ...tables.sheet import Source
from ..stages.block import Block
from ..stages.stage import Stage
from .places import places_in_time, repeats_across, stratified_places
from .split_rule import ROW_BY_ROW, SplitRule, days_of

NO_TEST_SET = Remedy(
    Message("Remove the test set"), lambda recipe: recipe.with_hold_out(None), "--test-share 0"
)
TEST_SET_TITLE = Message("Test set")
_ENOUGH_TO_TEST = 30
_ALL_AT_ONE_TIME = {
    ("rows", "column"): Message(
        "The rows cannot be split by time, because they all have the same time in {order!q}."
    ),
    ("rows", "file"): Message("The rows cannot be split in file order, because there is only one row."),
    ("groups", "column"): Message(
        "The rows cannot be split by time, because all groups in {group!q} start at the same time in "
        "{order!q}."
    ),
    ("groups", "file"): Message(
        "The rows cannot be split in file order, because {group!q} has only one group."
    ),
}


def split_off_test_set(stage: Stage, rule: SplitRule, source: Source) -> tuple[Stage, list[Note]]:
    hold_out = rule.recipe.hold_out
    assert hold_out is not None
    share = hold_out.share
    stage, rows, notes = _without_earlier_synthetic_rows(stage, rule)
    if not len(rows):
        raise Refusal.of(
            "no_real_rows",
            "There are no real rows for a test set. Open the original table, from before it was balanced.",
        )
    if hold_out.from_file:
        chosen = _choose_test_file(rows, stage, source)
    elif hold_out.start:
        chosen = _choose_from_day(rows, hold_out.start, rule)
    elif rule.times is None:
        chosen = _choose_at_random(rows, stage.target is not None, share, rule, rule.recipe.seed)
    else:
        chosen = _choose_latest(rows, rule.times[rows.ids], share, rule)
    is_test = np.zeros(stage.source_rows, bool)
    is_test[rows.ids[chosen]] = True
    after = replace(stage, real=stage.real.where(~is_test[stage.real.ids]), test=rows.where(chosen))
    if hold_out.from_file:
        notes += _test_file_notes(rows, chosen, after, rule)
        return after, [replace(note, step=TEST_SET_TITLE) for note in notes]
    wanted = None if hold_out.start else share
    notes += [*_class_notes(stage, after, rule), *_row_notes(rows, after, wanted, rule)]
    if rule.group and rule.times is not None:
        after = _without_later_training_rows(after, rule, notes)
    if not rule.is_guessed and (repeats := repeats_across(rows, chosen.astype(np.intp), chosen)):
        notes.append(repeats)
    return after, [replace(note, step=TEST_SET_TITLE) for note in notes]


def _without_earlier_synthetic_rows(stage: Stage, rule: SplitRule) -> tuple[Stage, Block, list[Note]]:
    """Return the stage to split, the rows that may be held out, and any question.

    A row that an earlier balancing made may be a close relative of a test row, so it cannot be trained on.
    """
    if "split_balanced_table" in rule.recipe.allow:
        made = rule.marked.is_synthetic if rule.marked else None
        return stage, stage.real if made is None else stage.real.where(~made[stage.real.ids]), []
    if (earlier := rule.earlier_balancing) is None:
        return stage, stage.real, []
    if earlier.is_synthetic is not None:
        stage = stage.without_rows(earlier.is_synthetic, TEST_SET_TITLE)
        return stage, stage.real, []
    question = replace(earlier.note, level="question", remedies=(NO_TEST_SET, *earlier.note.remedies))
    return stage, stage.real, [question]


def _without_later_training_rows(stage: Stage, rule: SplitRule, notes: list[Note]) -> Stage:
    """Drop training rows later than the first test row. A group may run on, and would teach the future."""
    assert rule.group is not None
    assert rule.times is not None
    tested = rule.times[stage.test.ids]
    is_later = np.zeros(stage.lineage.next_id, bool)
    is_later[stage.real.ids] = rule.times[stage.real.ids] > tested[tested != MISSING_CODE].min()
    if rule.order and (start := rule.recipe.hold_out and rule.recipe.hold_out.start):
        is_later[stage.real.ids] = arrow.flags(pc.greater_equal(days_of(rule.order, stage.real.ids), start))
    if not (count := np.count_nonzero(is_later)):
        return stage
    kind = "groups_overlap_in_time"
    columns = [rule.group.name]
    if kind in rule.recipe.allow:
        template = Message(
            "The test set contains the groups in {columns} that start last. {count:# training row is|# "
            "training rows are} later than the first test row, which can make scores look better than they "
            "are."
        )
        notes.append(Note.of(kind, template, "warning", columns=columns, count=count))
        return stage
    template = Message(
        "The test set contains the groups in {columns} that start last. {count:# row|# rows} of earlier "
        "groups {count:is|are} left out, because {count:it is|they are} later than the first test row."
        if not (rule.recipe.hold_out and rule.recipe.hold_out.start)
        else "The test set contains the groups in {columns} that start last. {count:# row|# rows} of earlier "
        "groups {count:is|are} left out, because {count:it is|they are} in the test period."
    )
    by_time = replace(ROW_BY_ROW, label=Message("Split by time only"))
    remedies = [by_time, allow_remedy(kind, Message("Keep the later rows"))]
    notes.append(Note.of(kind, template, "warning", columns=columns, remedies=remedies, count=count))
    return stage.without_rows(is_later, TEST_SET_TITLE)


def equal_rows_together() -> Note:
    template = Message(
        "Many rows are duplicates. "
        "Identical rows are kept together, so that no row is used for both training and testing."
    )
    return Note.of("equal_rows_together", template, remedies=[ROW_BY_ROW])


def too_few_to_test(stage: Stage) -> Note | None:
    """Return a warning if the test set has some rows of a class, but too few to trust its scores."""
    counts = stage.test.class_counts(len(stage.class_names))
    if not len(few := np.flatnonzero((counts > 0) & (counts < _ENOUGH_TO_TEST))):
        return None
    rarest = few[counts[few].argmin()]
    return Note.of(
        "few_rare_test_rows",
        "Class {classes} has only {count:# test row|# test rows}, and scores on fewer than {least} are "
        "unreliable. Use a larger test set, or rely on the cross-validation scores.",
        "warning",
        classes=[stage.class_names[rarest]],
        count=counts[rarest],
        least=_ENOUGH_TO_TEST,
    )


def _choose_at_random(rows: Block, has_target: bool, share: float, rule: SplitRule, seed: int) -> Flags:
    groups = rule.groups(rows)
    places = stratified_places(rows.labels, groups, seed)
    chosen = places < share
    if has_target and rule.group is None:
        chosen &= rows.labels != MISSING_CODE
    had = np.bincount(rows.labels + 1)
    left = np.bincount(rows.labels[~chosen] + 1, minlength=len(had))
    for label in np.flatnonzero((left == 0) & (had > 0)) - 1:  # Each class keeps its last group for training.
        members = np.flatnonzero(rows.labels == label)
        if label != MISSING_CODE or not has_target:
            chosen &= groups != groups[members[places[members].argmax()]]
    if chosen.any():
        return chosen
    template = Message(
        "There are too few groups in {group!q} for a test set of {percent:.12g}% that leaves every class in "
        "the training rows. Choose a larger test set or another group column."
        if rule.group
        else "There are too few rows for a test set of {percent:.12g}% that leaves every class in the "
        "training rows. Choose a larger test set."
    )
    message = Message(template, group=rule.group and rule.group.name, percent=share * 100)
    raise Refusal.of("too_few_to_hold_out", message, flag=ROW_BY_ROW.flag if rule.group else "")


def _choose_latest(rows: Block, times: Ints, share: float, rule: SplitRule) -> Flags:
    order = rule.order and rule.order.name
    places = places_in_time(times, rule.groups(rows))
    if len(distinct := np.unique(places[~np.isnan(places)])) < 2:
        template = _ALL_AT_ONE_TIME["groups" if rule.group else "rows", "column" if rule.order else "file"]
        reason = Message(template, order=order, group=rule.group and rule.group.name)
        advice = Message("Choose another column, or a random split.")
        raise Refusal.of("all_at_one_time", Message.join([reason, advice]))
    # However many rows share a date, the last date is held out and the first is not.
    chosen = (places >= min(1 - share, distinct[-1])) & (places > distinct[0])
    labelled = rows.labels != MISSING_CODE
    if len(np.unique(rows.labels[labelled & ~chosen])) < 2 <= len(np.unique(rows.labels[labelled])):
        template = Message(
            "When the rows are ordered by {order!q}, the training rows have only one class. "
            "Choose a smaller test set, or a random split."
            if rule.order
            else "In file order, the training rows have only one class, so the file may be sorted by "
            "class. Choose a smaller test set, or a random split."
        )
        raise Refusal.of("earlier_rows_one_class", template, order=order)
    return chosen


def _choose_from_day(rows: Block, start: date, rule: SplitRule) -> Flags:
    """Choose the rows from this day on. A group is tested only if all its rows are."""
    days = rule.order and days_of(rule.order, rows.ids)
    if rule.order is None or days is None:
        template = Message(
            "A test set that starts on a date needs a date column. Choose one to order the rows by."
        )
        raise Refusal.of("start_needs_dates", template, flag="--order-by COLUMN")
    is_later = arrow.flags(pc.greater_equal(days, start))
    is_earlier = arrow.flags(pc.less(days, start))
    if not (is_later.any() and is_earlier.any()):
        first, last = (day.as_py() for day in pc.min_max(days).values())
        template = Message(
            "A test set from {start} leaves no training rows or no test rows. The dates in {order!q} run "
            "from {first} to {last}. Choose a date between them."
        )
        raise Refusal.of(
            "start_outside_dates", template, start=start, order=rule.order.name, first=first, last=last
        )
    if rule.group is None:
        return is_later
    groups = rule.groups(rows)
    if not (chosen := np.isin(groups, groups[is_later]) & ~np.isin(groups, groups[is_earlier])).any():
        template = Message(
            "All groups in {group!q} have rows before {start}, so none is left for the test set. "
            "Split by time only, or choose an earlier date."
        )
        message = Message(template, group=rule.group.name, start=start)
        raise Refusal.of("no_group_starts_later", message, flag=ROW_BY_ROW.flag)
    return chosen


def _choose_test_file(rows: Block, stage: Stage, source: Source) -> Flags:
    if source.test_path is None:
        template = Message(
            "This recipe takes its test set from another file. Choose that file, or another test set."
        )
        raise Refusal.of("test_file_missing", template, flag="--test-file FILE")
    chosen = rows.ids >= stage.source_rows - source.test_rows
    if chosen.all() or not chosen.any():
        template = Message(
            "The steps remove all training rows or all rows of the test file. Change them to keep some."
        )
        raise Refusal.of("test_file_emptied", template)
    if stage.target and (rows.labels[chosen] == MISSING_CODE).all():
        raise Refusal.of(
            "test_file_without_target",
            "The test file {name!q} has no values in the target column {target!q}, so it cannot test a "
            "model. Choose a file that has the classes. For rows without a class, apply the saved recipe or "
            "predict with a saved model.",
            name=Source.of(source.test_path).name,
            target=stage.target.name,
        )
    return chosen


def _test_file_notes(rows: Block, chosen: Flags, after: Stage, rule: SplitRule) -> Iterator[Note]:
    """The analyst has made this split, so it is left as it is. Say what it lets through."""
    tested = after.test.class_counts(len(after.class_names))
    if untrained := list(np.array(after.class_names, object)[(tested > 0) & (after.real_counts == 0)]):
        template = Message(
            "{classes:Class|Classes} {classes} {classes:is|are} only in the test file. "
            "Check that both files spell the classes in the same way."
        )
        yield Note.of("class_untrained", template, "warning", classes=untrained)
    if few := too_few_to_test(after):
        yield few
    if repeats := repeats_across(rows, chosen.astype(np.intp), chosen):
        yield replace(repeats, remedies=())
    groups = rule.groups(rows)
    if rule.group and (count := np.count_nonzero(np.isin(groups[chosen], groups[~chosen]))):
        template = Message(
            "{count:# test row has|# test rows have} a value of {columns} that is also in the training "
            "rows. This can make scores look better than they are for new IDs."
        )
        yield Note.of("groups_in_both_files", template, "warning", columns=[rule.group.name], count=count)


def _class_notes(whole: Stage, after: Stage, rule: SplitRule) -> Iterator[Note]:
    names = np.array(whole.class_names, object)
    if untested := list(names[(after.real_counts == whole.counts) & (whole.counts > 0)]):
        template = Message(
            "{classes:Class|Classes} {classes} {classes:has|have} no test rows, because {classes:it is|they "
            "are} too small for a test set of this size."
            if rule.times is None
            else "{classes:Class|Classes} {classes} {classes:has|have} no test rows, because all "
            "{classes:its|their} rows are earlier than the test set."
        )
        yield Note.of("class_untested", template, "warning", classes=untested)
    if untrained := list(names[(after.real_counts == 0) & (whole.counts > 0)]):
        template = Message(
            "{classes:Class|Classes} {classes} {classes:has|have} no training rows, because all "
            "{classes:its|their} rows are among the latest."
        )
        yield Note.of("class_untrained", template, "warning", classes=untrained)
    if few := too_few_to_test(after):
        yield few


def _row_notes(rows: Block, after: Stage, wanted: float | None, rule: SplitRule) -> Iterator[Note]:
    if wanted and abs((share := len(after.test) / len(rows)) - wanted) > 0.25 * wanted:
        template = Message(
            "The test set has {percent:.3g}% of the rows, which is the closest possible to {wanted:.12g}%."
        )
        yield Note.of("share_missed", template, "warning", percent=share * 100, wanted=wanted * 100)
    count = 0 if rule.times is None else np.count_nonzero(rule.times[after.real.ids] == MISSING_CODE)
    if rule.order and count:
        template = Message(
            "Column {columns} is missing in {count:# row|# rows}. "
            "{count:That row stays|Those rows stay} with the training rows."
        )
        yield Note.of("order_empty", template, "warning", columns=[rule.order.name], count=count)
    if rule.entered_twice is not None:
        yield equal_rows_together()
    if rule.group is not None:
        if count := np.count_nonzero(rule.group.levels.codes[rows.ids] == MISSING_CODE):
            template = Message(
                "Column {columns} is missing in {count:# row|# rows}. "
                "{count:That row|Each of those rows} is treated as a separate group."
            )
            yield Note.of("group_empty", template, "warning", columns=[rule.group.name], count=count)
    elif after.target is not None and (count := np.count_nonzero(after.real.labels == MISSING_CODE)):
        template = Message(
            "{count:# row has|# rows have} no class, so {count:it stays|they stay} with the training rows."
        )
        yield Note.of("rows_without_class", template, "warning", columns=[after.target.name], count=count)
