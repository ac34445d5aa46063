"""Counts the rows of each class that were read, removed, set aside for testing and added, step by step."""

from collections.abc import Iterator

import numpy as np

from ..engine.result import Outcome, Result
from ..engine.stages.stage import Stage
from ..messages import Message, Text, number_text
from ..numerics.arrays import Ints
from .groups import Groups


def row_flow(result: Result) -> list[list[Text]]:
    """Return a header and a line for each change. The lines add up to the last one."""
    last = result.last
    groups = Groups.of(last, result)
    by_label = np.array(groups.by_label)
    # Every row is counted under its final class, since a step may make or merge classes.
    final = np.full(last.lineage.next_id, -1)
    for rows in (last.real, last.new, last.test, last.removed):
        final[rows.ids] = rows.labels
    if last.classes is not None:
        final[: last.source_rows] = last.classes.labels[: last.source_rows]

    def line(title: Text, ids: Ints, sign: str = "") -> list[Text]:
        counts = np.bincount(by_label[final[ids]], minlength=len(groups.names)).tolist()
        counts += [len(ids)] * (len(counts) > 1)
        return [
            title,
            *(
                Message("{sign}{count}", sign=sign, count=count) if sign and count else number_text(count)
                for count in counts
            ),
        ]

    header = [Message("Rows"), *groups.names, *[Message("Total")] * (len(groups.names) > 1)]
    table = [header, line(Message("Read"), result.opened.real.ids)]
    table += [line(*change) for change in _changes(result)]
    if len(table) > 2:
        table.append(line(Message("Training set" if len(last.test) else "Result"), _ids(last)))
    return table


def _changes(result: Result) -> Iterator[tuple[Text, Ints, str]]:
    """Yield what happened, the ids of the rows that it happened to, and the sign of the change."""
    for outcome in result.outcomes[: result.head]:
        yield from _step_changes(outcome)
    whole = result.outcomes[result.head - 1].after if result.head else result.opened
    test = result.last.test.ids
    if len(
        left_out := _without(whole.real.ids, np.concatenate([result.first.real.ids, result.first.test.ids]))
    ):
        yield Message("Left out of the split"), left_out, "-"
    if len(test):
        yield Message("Set aside as the test set"), test, "-"
    for outcome in result.outcomes[result.head :]:
        yield from _step_changes(outcome)


def _step_changes(outcome: Outcome) -> Iterator[tuple[Text, Ints, str]]:
    before = outcome.before
    after = outcome.after
    if after.lineage is before.lineage and len(after) == len(before) and len(after.test) == len(before.test):
        return
    earlier, later = (np.concatenate([_ids(stage), stage.test.ids]) for stage in (before, after))
    if len(added := _without(later, earlier)):
        yield Message("Added by {step}", step=outcome.title), added, "+"
    if len(removed := _without(earlier, later)):
        yield Message("Removed by {step}", step=outcome.title), removed, "-"


def _ids(stage: Stage) -> Ints:
    return np.concatenate([stage.real.ids, stage.new.ids])


def _without(ids: Ints, others: Ints) -> Ints:
    return ids[~np.isin(ids, others, kind="table")]
