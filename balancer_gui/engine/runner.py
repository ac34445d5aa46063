"""Fitting and applying steps in turn, and doing so again only for the steps at or after a change."""

import json
import weakref
import zlib
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from cachetools import LRUCache

from ..api.context import Context
from ..messages import Level, Message, Note, Refusal, ShortList, Text, as_note, merged
from ..numerics.neighbours import NeighbourSearch
from ..numerics.progress import SILENT, Progress
from .plugins.catalogue import Catalogue, Entry
from .plugins.faults import calling_plugin
from .recipes.spec import Step
from .result import FittedStep, Outcome
from .stages.stage import PARTS, Stage
from .steps.contract import Reach

BUDGET = 2**30


class Runner:
    """Runs steps, keeping the latest outcomes up to `budget` bytes. Use it from one thread at a time."""

    def __init__(self, catalogue: Catalogue, budget: int = BUDGET) -> None:
        self.catalogue = catalogue
        self._outcomes: LRUCache[Hashable, tuple[Outcome, int]] = LRUCache(budget, lambda kept: kept[1])
        self._latest: dict[Hashable, Outcome] = {}
        self._search = NeighbourSearch(budget // 4)

    def run(
        self,
        first: Stage,
        steps: Sequence[Step],
        seed: int = 0,
        progress: Progress = SILENT,
        skip_absent: Collection[str] = (),
    ) -> tuple[Outcome, ...]:
        """A step that picks a column in `skip_absent` does without it where the stage lacks it."""
        stage, outcomes, earlier, used = first, [], Counter[str](), dict[Hashable, Outcome]()
        for index, step in enumerate(steps):
            known = self.catalogue.find(step)
            outcome = Outcome(known.title if known else step.method, stage, stage)
            if step.columns and skip_absent:
                picked = [name for name in step.columns if name in stage.columns or name not in skip_absent]
                step = step.but(columns=picked, enabled=step.enabled and bool(picked))
            if step.enabled:
                # Not by position, so that adding or switching off another step leaves this one's draws alone.
                own_seed = (seed, zlib.crc32(step.method.encode()), earlier[step.method])
                earlier[step.method] += 1
                part = progress.part(index / len(steps), (index + 1) / len(steps), outcome.title)
                try:
                    key, outcome = self._outcome(first, stage, step, own_seed, part)
                    used[key] = outcome
                except Refusal as refusal:
                    outcome = _failed(outcome, refusal, _is_unfinished(step, known))
            outcomes.append(outcome if outcome.step else with_sentence(outcome, step, known))
            stage = outcome.after
        # The latest result is on show anyway, so keeping its steps costs nothing, whatever the budget.
        self._latest = used if self._outcomes.maxsize else {}
        return tuple(outcomes)

    def _outcome(
        self, first: Stage, stage: Stage, step: Step, seed: tuple[int, ...], progress: Progress
    ) -> tuple[Hashable, Outcome]:
        progress(0)
        entry = self.catalogue.entry_for(step)
        options = json.dumps(sorted(step.options.items()))
        for_any_seed = (weakref.ref(stage), entry.method, options, step.columns)
        for key in (for_any_seed, (*for_any_seed, seed)):
            if found := self._outcomes.get(key, (self._latest.get(key),))[0]:
                return key, found
        rng = np.random.default_rng(seed)
        unused = rng.bit_generator.state
        outcome = self._compute(stage, entry, step, rng, progress)
        drew = rng.bit_generator.state != unused or rng.bit_generator.seed_seq.n_children_spawned  # type: ignore[attr-defined]
        key = (*for_any_seed, seed) if drew else for_any_seed
        if self._outcomes.maxsize and (size := _size(outcome, first)) <= self._outcomes.maxsize:
            self._outcomes[key] = (outcome, size)
        return key, outcome

    def _compute(
        self, stage: Stage, entry: Entry, step: Step, rng: np.random.Generator, progress: Progress
    ) -> Outcome:
        notes: list[Note] = []
        context = Context(
            rng=rng,
            progress=progress,
            expect=progress.expect,
            warn=lambda text: notes.append(replace(as_note(text), step=entry.title)),
            _search=self._search,
        )
        with calling_plugin(entry.plugin):
            adapter = entry.adapter(step.options)
            fitting = 0.95 if adapter.reach is Reach.TRAINING else 0.4
            fitted = adapter.fit(stage, step.columns, context.part(0, fitting))
            after = adapter.apply(fitted, stage, context.part(fitting, 1))
        if not adapter.balances:
            _require_rows(stage, after)
        if len(after.real) < len(stage.real) / 2:
            template = "It removes most of the table: {left} of {count} real rows are left to learn from."
            note = Note.of(
                "most_rows_removed", template, "warning", left=len(after.real), count=len(stage.real)
            )
            notes.append(replace(note, step=entry.title))
        ran = FittedStep(adapter, fitted, entry.plugin)
        return with_sentence(Outcome(entry.title, stage, after, tuple(merged(notes)), ran), step, entry)


def _failed(outcome: Outcome, refusal: Refusal, unfinished: bool) -> Outcome:
    level: Level = "question" if unfinished else "error"
    note = Note.of("step_failed", "{why}", level, flag=refusal.flag, why=refusal.message)
    # Its traceback would keep the step's arrays alive.
    refusal.__cause__ = refusal.__context__ = refusal.__traceback__ = None
    return replace(outcome, notes=(replace(note, step=outcome.title),), refusal=refusal)


def _is_unfinished(step: Step, entry: Entry | None) -> bool:
    """Just added, and waiting to be told what to do. That is no mistake."""
    if entry is None:
        return False
    if entry.traits.picks_columns and not (step.columns or entry.traits.default_columns_title):
        return True
    needed = [option for option in entry.options if option.type in ("formula", "mapping", "column")]
    return any(not step.options.get(option.name, option.default) for option in needed)


def _require_rows(before: Stage, after: Stage) -> None:
    if after.real.labels is before.real.labels and after.new.labels is before.new.labels:
        return
    if not len(after.real):
        raise Refusal("It would leave no real row. Change it so that it keeps some.")
    had_classes = np.count_nonzero(before.counts) >= 2 or after.classes is not before.classes
    if had_classes and np.count_nonzero(after.counts) < 2:
        raise Refusal("It would leave fewer than two classes. Change it so that it keeps at least two.")


def _size(outcome: Outcome, first: Stage) -> int:
    """What the outcome keeps alive, apart from what it shares with the first stage."""
    own, shared = _sizes(outcome.before) | _sizes(outcome.after), _sizes(first)
    return 10_000 + sum(size for key, size in own.items() if key not in shared) + 16 * len(outcome.after.new)


def _sizes(stage: Stage) -> dict[int, int]:
    arrays = [column.untouched.values for column in stage.columns.values()]
    for block in map(stage.block, PARTS):
        arrays += [block.ids, block.labels, *block.numbers.values(), *block.categories.values()]
    return {id(array): array.nbytes for array in arrays}


def with_sentence(outcome: Outcome, step: Step, entry: Entry | None) -> Outcome:
    return replace(outcome, sentence=_sentence(step, entry, outcome))


def _sentence(step: Step, entry: Entry | None, outcome: Outcome) -> Text:
    if entry is None:
        return step.method
    if step.columns:
        columns = Message("{names:.30t}", names=ShortList.of(step.columns, 3))
    elif step.columns is None and entry.traits.default_columns_title:
        columns = Message("{title!l}", title=Message(entry.traits.default_columns_title))
    else:
        columns = Message("…")
    before, after, added, removed = outcome.before, outcome.after, None, None
    if outcome.step is not None:
        added, removed = (
            after.lineage.next_id - before.lineage.next_id,
            len(after.removed) - len(before.removed),
        )
    with suppress(Refusal), calling_plugin(entry.plugin):  # The step's note tells what is wrong.
        adapter = outcome.step.adapter if outcome.step else entry.adapter(step.options)
        return Message("{sentence:.200t}", sentence=adapter.sentence(columns, added, removed))
    return entry.title
