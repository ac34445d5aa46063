"""Fits and applies steps in turn, caching each outcome. A failed step gets a note, and the rest run on."""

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
from ..api.question import Question
from ..messages import Level, Message, Note, Refusal, as_note, merged, shortened_apart
from ..numerics.neighbours import NeighbourSearch
from ..numerics.progress import SILENT, Progress
from .key_matches import KeyMatches
from .other_tables import with_tables
from .plugins.catalogue import Catalogue, StepEntry
from .plugins.faults import calling_plugin
from .recipes.spec import Step
from .result import FittedStep, Outcome, Unsettled
from .stages.stage import PARTS, Stage
from .steps.contract import Reach

BUDGET = 2**30
_MOST_NAMED = 2
_LONGEST_NAME = 30


class Runner:
    """Runs steps, and caches the latest outcomes up to `budget` bytes. Use it from one thread at a time."""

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
        """Run the steps. A column in `skip_absent` is left out of any step whose stage lacks it."""
        stage = first
        outcomes: list[Outcome] = []
        occurrences = Counter[str]()
        used: dict[Hashable, Outcome] = {}
        for index, step in enumerate(steps):
            entry = self.catalogue.find(step)
            outcome = Outcome(entry.title if entry else step.method, stage, stage)
            if step.columns and skip_absent:
                picked = [name for name in step.columns if name in stage.columns or name not in skip_absent]
                step = step.but(columns=picked, enabled=step.enabled and bool(picked))
            if step.enabled:
                # The seed ignores the position, so adding or switching off another step changes no draw.
                own_seed = (seed, zlib.crc32(step.method.encode()), occurrences[step.method])
                occurrences[step.method] += 1
                part = progress.part(index / len(steps), (index + 1) / len(steps), outcome.title)
                try:
                    key, outcome = self._outcome(first, stage, step, own_seed, part, outcomes)
                    used[key] = outcome
                except Refusal as refusal:
                    outcome = _failed_outcome(outcome, refusal, _is_unfinished(step, entry))
            outcomes.append(outcome if outcome.step else _with_sentence(outcome, step, entry))
            stage = outcome.after
        # The latest result is on show anyway, so keeping its steps costs nothing, whatever the budget.
        self._latest = used if self._outcomes.maxsize else {}
        return tuple(outcomes)

    def _outcome(
        self,
        first: Stage,
        stage: Stage,
        step: Step,
        seed: tuple[int, ...],
        progress: Progress,
        before: Sequence[Outcome],
    ) -> tuple[Hashable, Outcome]:
        progress(0)
        entry = self.catalogue.entry_for(step)
        options = json.dumps(sorted(step.options.items()))
        for_any_seed = (weakref.ref(stage), entry.method, options, step.columns)
        for key in (for_any_seed, (*for_any_seed, seed)):
            if found := self._outcomes.get(key, (self._latest.get(key),))[0]:
                return key, found
        rng = np.random.default_rng(seed)
        initial_state = rng.bit_generator.state
        outcome = self._compute(stage, entry, step, rng, progress, before)
        has_spawned = rng.bit_generator.seed_seq.n_children_spawned  # type: ignore[attr-defined]
        used_seed = has_spawned or rng.bit_generator.state != initial_state
        key = (*for_any_seed, seed) if used_seed else for_any_seed
        if self._outcomes.maxsize and (size := _bytes_kept(outcome, first)) <= self._outcomes.maxsize:
            self._outcomes[key] = (outcome, size)
        return key, outcome

    def _compute(
        self,
        stage: Stage,
        entry: StepEntry,
        step: Step,
        rng: np.random.Generator,
        progress: Progress,
        before: Sequence[Outcome],
    ) -> Outcome:
        notes: list[Note] = []
        matches = KeyMatches(entry.title)
        context = Context(
            rng=rng,
            progress=progress,
            expect=progress.expect,
            warn=lambda text: notes.append(replace(as_note(text), step=entry.title)),
            _matches=matches.add,
            _search=self._search,
        )
        with calling_plugin(entry.plugin):
            adapter = entry.adapter(step.options)
            context = with_tables(context, adapter, stage.tables, [ran.step for ran in before if ran.step])
            fit_share = 0.95 if adapter.reach is Reach.TRAINING else 0.4
            fitted = adapter.fit(stage, step.columns, context.part(0, fit_share))
            after = adapter.apply(fitted, stage, context.part(fit_share, 1))
        notes += matches.notes()
        if not adapter.balances:
            _require_rows(stage, after)
        if len(after.real) < len(stage.real) / 2:
            context.note(
                "most_rows_removed",
                "This step removes most of the table. "
                "Only {left} of {count} real rows {left:is|are} left for training.",
                left=len(after.real),
                count=len(stage.real),
            )
        ran = FittedStep(adapter, fitted, entry.plugin)
        return _with_sentence(Outcome(entry.title, stage, after, tuple(merged(notes)), ran), step, entry)


def _failed_outcome(outcome: Outcome, refusal: Refusal, unfinished: bool) -> Outcome:
    level: Level = "question" if unfinished or isinstance(refusal, Question) else "error"
    kind = refusal.kind if isinstance(refusal, Question) else "step_failed"
    note = Note.of(kind, "{why}", level, flag=refusal.flag, why=refusal.message)
    if isinstance(refusal, Unsettled):
        note = refusal.note
    # Its traceback would keep the step's arrays alive.
    refusal.__cause__ = refusal.__context__ = refusal.__traceback__ = None
    return replace(outcome, notes=(replace(note, step=outcome.title),), refusal=refusal)


def _is_unfinished(step: Step, entry: StepEntry | None) -> bool:
    """Tell whether the step still waits for its columns or a required option, which is not a mistake."""
    if entry is None:
        return False
    if entry.traits.picks_columns and not (step.columns or entry.traits.default_columns_title):
        return True
    needed = [option for option in entry.options if option.type in ("formula", "mapping", "column", "table")]
    needed = [option for option in needed if not option.blank]
    return any(not step.options.get(option.name, option.default) for option in needed)


def _require_rows(before: Stage, after: Stage) -> None:
    if after.real.labels is before.real.labels and after.new.labels is before.new.labels:
        return
    if not len(after.real):
        raise Refusal.of(
            "no_rows_left", "This step would remove all real rows. Change its options so that it keeps some."
        )
    had_classes = np.count_nonzero(before.counts) >= 2 or after.classes is not before.classes
    if had_classes and np.count_nonzero(after.counts) < 2:
        template = Message(
            "This step would leave fewer than two classes. Change its options so that it keeps at least two."
        )
        raise Refusal.of("too_few_classes_left", template)


def _bytes_kept(outcome: Outcome, first: Stage) -> int:
    """Return the bytes that the outcome keeps alive, apart from those that it shares with the first stage."""
    own = _array_sizes(outcome.before) | _array_sizes(outcome.after)
    shared = _array_sizes(first)
    return 10_000 + sum(size for key, size in own.items() if key not in shared) + 16 * len(outcome.after.new)


def _array_sizes(stage: Stage) -> dict[int, int]:
    arrays = [column.base.values for column in stage.columns.values()]
    for block in map(stage.block, PARTS):
        arrays += [block.ids, block.labels, *block.numbers.values(), *block.categories.values()]
    return {id(array): array.nbytes for array in arrays}


def _with_sentence(outcome: Outcome, step: Step, entry: StepEntry | None) -> Outcome:
    if entry is None:
        return replace(outcome, sentence=step.method)
    columns = _columns_phrase(outcome, step, entry)
    added = removed = None
    if outcome.step is not None:
        added = outcome.after.lineage.next_id - outcome.before.lineage.next_id
        removed = len(outcome.after.removed) - len(outcome.before.removed)
    sentence = entry.title
    with suppress(Refusal), calling_plugin(entry.plugin):  # The step's note says what is wrong.
        adapter = outcome.step.adapter if outcome.step else entry.adapter(step.options)
        sentence = Message("{sentence:.200t}", sentence=adapter.sentence(columns, added, removed))
    return replace(outcome, sentence=sentence)


def _columns_phrase(outcome: Outcome, step: Step, entry: StepEntry) -> Message:
    """Name one or two columns, and count more. The default columns are known only once the step has run."""
    names = outcome.step.fitted.columns if outcome.step else tuple(dict.fromkeys(step.columns or ()))
    if len(names) > _MOST_NAMED:
        return Message("{count:# column|# columns}", count=len(names))
    if names:
        return Message("{names!q}", names=shortened_apart(names, _LONGEST_NAME))
    if step.columns is None and entry.traits.default_columns_title:
        return Message("{title!l}", title=Message(entry.traits.default_columns_title))
    return Message("…")
