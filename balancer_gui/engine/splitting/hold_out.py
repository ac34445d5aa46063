"""Setting real rows aside before any step that learns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...messages import Note, Refusal, Remedy, in_quotes
from ...numerics.arrays import NONE, Flags, Ints
from ...tables.settings import allowing
from ..stages.block import Block
from ..stages.stage import Stage
from .places import places_in_time, repeats_across, stratified_places
from .split_rule import ROW_BY_ROW, SplitRule

NO_TEST_SET = Remedy("Use no test set", lambda recipe: recipe.with_hold_out(None), "--test-share 0")
_ENOUGH_TO_TEST = 30
_TITLE = "Hold-out"
_SPLIT_ANYWAY = "split_balanced_table"


def held_out(stage: Stage, share: float, rule: SplitRule, seed: int) -> tuple[Stage, list[Note]]:
    stage, rows, notes = _without_earlier_new_rows(stage, rule)
    if not len(rows):
        raise Refusal("No row is real, so none can be held out. Open the table that this one was made from.")
    if rule.times is None:
        chosen = _at_random(rows, stage.target is not None, share, rule, seed)
    else:
        chosen = _latest(rows, rule.times[rows.ids], share, rule)
    is_test = np.zeros(stage.source_rows, bool)
    is_test[rows.ids[chosen]] = True
    after = replace(stage, real=stage.real.where(~is_test[stage.real.ids]), test=rows.where(chosen))
    notes += [*_on_classes(stage, after, rule), *_on_rows(rows, after, share, rule)]
    if rule.group and rule.times is not None:
        after = _without_later_training_rows(after, rule, notes)
    if not rule.is_guessed and (repeats := repeats_across(rows, chosen.astype(np.intp), chosen)):
        notes.append(repeats)
    return after, [replace(note, step=_TITLE) for note in notes]


def _without_earlier_new_rows(stage: Stage, rule: SplitRule) -> tuple[Stage, Block, list[Note]]:
    """Return the stage to split, the rows that may be held out, and any question.

    A row that an earlier balancing made may be a close relative of a test row, so it cannot be trained on.
    """
    if _SPLIT_ANYWAY in rule.recipe.allow:
        made = rule.marked.made if rule.marked else None
        return stage, stage.real if made is None else stage.real.where(~made[stage.real.ids]), []
    if (earlier := rule.earlier_balancing) is None:
        return stage, stage.real, []
    if earlier.made is not None:
        stage = stage.without_rows(earlier.made, _TITLE)
        return stage, stage.real, []
    question = replace(earlier.note, level="question", remedies=(NO_TEST_SET, *earlier.note.remedies))
    return stage, stage.real, [question]


def _without_later_training_rows(stage: Stage, rule: SplitRule, notes: list[Note]) -> Stage:
    """A group that starts early may go on past the first test row, and a model must not learn the future."""
    assert rule.group is not None
    assert rule.times is not None
    tested = rule.times[stage.test.ids]
    is_later = np.zeros(stage.lineage.next_id, bool)
    is_later[stage.real.ids] = rule.times[stage.real.ids] > tested[tested != NONE].min()
    if not (count := np.count_nonzero(is_later)):
        return stage
    kind, columns = "groups_overlap_in_time", [rule.group.name]
    start = "The groups in {columns} that start latest are held out. {count:# row|# rows} of earlier groups "
    if kind in rule.recipe.allow:
        template = start + "{count:is|are} later than the first test row, and still used for training."
        notes.append(Note.of(kind, template, "warning", columns=columns, count=count))
        return stage
    template = start + "{count:is|are} later than the first test row, and so left out."
    remedies = [replace(ROW_BY_ROW, label="Split by time only"), allowing(kind, "Train on them too")]
    notes.append(Note.of(kind, template, "warning", columns=columns, remedies=remedies, count=count))
    return stage.without_rows(is_later, _TITLE)


def equal_rows_together() -> Note:
    template = (
        "Many rows were entered twice. Equal rows are kept together, "
        "so that none is both trained on and tested."
    )
    return Note.of("equal_rows_together", template, remedies=[ROW_BY_ROW])


def too_few_to_test(stage: Stage) -> Note | None:
    """A warning, if the test rows hold some of a class but too few to trust its scores."""
    counts = stage.test.class_counts(len(stage.class_names))
    if not len(few := np.flatnonzero((counts > 0) & (counts < _ENOUGH_TO_TEST))):
        return None
    rarest = few[counts[few].argmin()]
    return Note.of(
        "few_rare_test_rows",
        "The test rows hold only {count} of class {classes}. With under {least}, a score on them is largely "
        "chance. Hold out a larger share, or go by the cross-validation.",
        "warning",
        classes=[stage.class_names[rarest]],
        count=counts[rarest],
        least=_ENOUGH_TO_TEST,
    )


def _at_random(rows: Block, has_target: bool, share: float, rule: SplitRule, seed: int) -> Flags:
    groups = rule.groups(rows)
    places = stratified_places(rows.labels, groups, seed)
    chosen = places < share
    if has_target and rule.group is None:
        chosen &= rows.labels != NONE
    had = np.bincount(rows.labels + 1)
    left = np.bincount(rows.labels[~chosen] + 1, minlength=len(had))
    for label in np.flatnonzero((left == 0) & (had > 0)) - 1:  # Each class keeps its last group for training.
        members = np.flatnonzero(rows.labels == label)
        if label != NONE or not has_target:
            chosen &= groups != groups[members[places[members].argmax()]]
    if not chosen.any():
        too_few = f"groups in {in_quotes(rule.group.name)}" if rule.group else "rows"
        raise Refusal(
            f"There are too few {too_few} to hold out {share * 100:g}% and keep every class for training. "
            f"Choose a larger share{' or another group column' if rule.group else ''}.",
            flag=ROW_BY_ROW.flag if rule.group else "",
        )
    return chosen


def _latest(rows: Block, times: Ints, share: float, rule: SplitRule) -> Flags:
    places = places_in_time(times, rule.groups(rows))
    if len(distinct := np.unique(places[~np.isnan(places)])) < 2:
        subject = f"groups in {in_quotes(rule.group.name)} start" if rule.group else "rows are"
        raise Refusal(
            f"Taken {rule.order_words}, all {subject} at one time, so none is the latest. "
            "Choose another column, or a random split."
        )
    # However many rows share a date, the last date is held out and the first is not.
    chosen = (places >= min(1 - share, distinct[-1])) & (places > distinct[0])
    labelled = rows.labels != NONE
    if len(np.unique(rows.labels[labelled & ~chosen])) < 2 <= len(np.unique(rows.labels[labelled])):
        raise Refusal(
            f"Taken {rule.order_words}, the earlier rows hold only one class, so nothing could be learned "
            "from them. Is the table sorted by class? Choose a smaller share, or a random split."
        )
    return chosen


def _on_classes(whole: Stage, after: Stage, rule: SplitRule) -> Iterator[Note]:
    def warning(kind: str, template: str, classes: Flags) -> Note:
        names = [whole.class_names[label] for label in np.flatnonzero(classes)]
        return Note.of(kind, template, "warning", classes=names)

    if (untested := (after.real_counts == whole.counts) & (whole.counts > 0)).any():
        why = "there are too few to spare at this share" if rule.times is None else "all of them are earlier"
        yield warning("class_untested", f"No test row has the class {{classes}}: {why}.", untested)
    if (untrained := (after.real_counts == 0) & (whole.counts > 0)).any():
        template = "No training row has the class {classes}: all of them are among the latest."
        yield warning("class_untrained", template, untrained)
    if few := too_few_to_test(after):
        yield few


def _on_rows(rows: Block, after: Stage, wanted: float, rule: SplitRule) -> Iterator[Note]:
    if abs((share := len(after.test) / len(rows)) - wanted) > 0.25 * wanted:
        template = "{share:.0%} of the rows are held out, the nearest possible to {wanted:g}%."
        yield Note.of("share_missed", template, "warning", share=share, wanted=wanted * 100)
    if rule.times is not None:
        yield from _on_times(rule.times[after.real.ids], rule)
    if rule.entered_twice is not None:
        yield equal_rows_together()
    if rule.group is not None:
        if count := np.count_nonzero(rule.group.levels.codes[rows.ids] == NONE):
            template = "{columns} is empty in {count:# row|# rows}. Each of those is a group of its own."
            yield Note.of("group_empty", template, "warning", columns=[rule.group.name], count=count)
    elif after.target is not None and (count := np.count_nonzero(after.real.labels == NONE)):
        template = (
            "{count:# row|# rows} with no class cannot test a model, "
            "and {count:stays|stay} with the training rows."
        )
        yield Note.of("rows_without_class", template, "warning", columns=[after.target.name], count=count)


def _on_times(trained: Ints, rule: SplitRule) -> Iterator[Note]:
    if rule.order and (count := np.count_nonzero(trained == NONE)):
        template = (
            "{columns} is empty in {count:# row, which stays|# rows, which stay} with the training rows."
        )
        yield Note.of("order_empty", template, "warning", columns=[rule.order.name], count=count)
