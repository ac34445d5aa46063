"""How a step reads in the list. Plugins word it, so it is worked out with the step, off the GUI thread."""

from contextlib import suppress
from dataclasses import replace

from ..api.errors import Refusal
from ..api.phrases import listed, shortened
from .plugins.catalogue import Entry
from .plugins.faults import calling_plugin
from .recipes.spec import Step
from .result import Outcome


def with_sentence(outcome: Outcome, step: Step, entry: Entry | None) -> Outcome:
    return replace(outcome, sentence=_sentence(step, entry, outcome))


def _sentence(step: Step, entry: Entry | None, outcome: Outcome) -> str:
    if entry is None:
        return step.method
    everything = entry.traits.default_columns_title if step.columns is None else ""
    columns = listed([shortened(name, 30) for name in step.columns or ()], 3)
    columns = columns or everything[:1].lower() + everything[1:] or "…"
    before, after, added, removed = outcome.before, outcome.after, None, None
    if outcome.step is not None:
        added, removed = (
            after.lineage.next_id - before.lineage.next_id,
            len(after.removed) - len(before.removed),
        )
    with suppress(Refusal), calling_plugin(entry.plugin):  # The step's note tells what is wrong.
        adapter = outcome.step.adapter if outcome.step else entry.adapter(step.options)
        return shortened(adapter.sentence(columns, added, removed), 200)
    return entry.title
