"""Running a recipe's steps, and running again only the steps at or after a change."""

import json
import weakref
import zlib
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from cachetools import LRUCache

from ..api.context import Context
from ..api.errors import Refusal
from ..api.normalising.normaliser import Normaliser
from ..api.resampling.resampler import Resampler
from ..numerics.neighbours import NeighbourSearch
from ..numerics.progress import SILENT, Progress
from .plugins.catalogue import Catalogue, Entry
from .plugins.faults import calling_plugin
from .recipes.spec import RecipeSpec, Step
from .result import Outcome, Result
from .stages.stage import PARTS, Stage
from .steps.normalising import normalise
from .steps.resampling import resample

BUDGET = 2**30


class Runner:
    """Runs steps, keeping the latest outcomes up to `budget` bytes. Use it from one thread at a time."""

    def __init__(self, catalogue: Catalogue, budget: int = BUDGET) -> None:
        self.catalogue = catalogue
        self._outcomes: LRUCache[Hashable, Outcome] = LRUCache(budget, _size)
        self._latest: dict[Hashable, Outcome] = {}
        self._search = NeighbourSearch(budget // 4)

    def run(self, first: Stage, recipe: RecipeSpec, progress: Progress = SILENT) -> Result:
        stage, outcomes, earlier, used = first, [], Counter[str](), dict[Hashable, Outcome]()
        for index, step in enumerate(recipe.steps):
            known = self.catalogue.entries.get(step.method)
            outcome = Outcome(known.title if known else step.method, stage, stage)
            if step.enabled:
                # Not by position, so that adding or switching off another step leaves this one's draws alone.
                seed = (recipe.seed, zlib.crc32(step.method.encode()), earlier[step.method])
                earlier[step.method] += 1
                part = progress.part(
                    index / len(recipe.steps), (index + 1) / len(recipe.steps), outcome.title
                )
                try:
                    key, outcome = self._outcome(stage, step, seed, part)
                    used[key] = outcome
                except Refusal as refusal:
                    outcome = replace(outcome, error=str(refusal))
            outcomes.append(outcome)
            stage = outcome.after
        # The latest result is on show anyway, so keeping its steps costs nothing, whatever the budget.
        self._latest = used if self._outcomes.maxsize else {}
        return Result(recipe, first, tuple(outcomes))

    def _outcome(
        self, stage: Stage, step: Step, seed: tuple[int, ...], progress: Progress
    ) -> tuple[Hashable, Outcome]:
        progress(0)
        entry = self.catalogue.entry(step.method)
        for_any_seed = (
            weakref.ref(stage),
            entry.method,
            json.dumps(dict(step.options), sort_keys=True),
            step.columns,
        )
        for key in (for_any_seed, (*for_any_seed, seed)):
            if found := self._outcomes.get(key) or self._latest.get(key):
                return key, found
        rng = np.random.default_rng(seed)
        unused = rng.bit_generator.state
        outcome = self._compute(stage, entry, step, rng, progress)
        drew = rng.bit_generator.state != unused or rng.bit_generator.seed_seq.n_children_spawned  # type: ignore[attr-defined]
        key = (*for_any_seed, seed) if drew else for_any_seed
        if _size(outcome) <= self._outcomes.maxsize:
            self._outcomes[key] = outcome
        return key, outcome

    def _compute(
        self, stage: Stage, entry: Entry, step: Step, rng: np.random.Generator, progress: Progress
    ) -> Outcome:
        told: dict[str, None] = {}
        context = Context(
            rng=rng, progress=progress, warn=lambda text: told.setdefault(str(text)), _search=self._search
        )
        with calling_plugin(entry.plugin):
            method = entry.configured(step.options)
            if isinstance(method, Resampler):
                after, asked = resample(stage, method, context)
                return Outcome(entry.title, stage, after, tuple(told), asked=asked)
            assert isinstance(method, Normaliser)
            after, fit = normalise(stage, method, step.columns, context, progress)
            return Outcome(entry.title, stage, after, tuple(told), fit=fit)


def _size(outcome: Outcome) -> int:
    """What the outcome keeps alive, apart from the rows that it shares with the table."""
    blocks = {
        id(block): block for stage in (outcome.before, outcome.after) for block in map(stage.block, PARTS)
    }
    changed = outcome.after.normalised or len(outcome.after.removed)
    if not changed:
        del blocks[id(outcome.after.real)]
    arrays = [array for block in blocks.values() for array in vars(block).values()]
    return 10_000 + sum(array.nbytes for array in arrays) + 16 * len(outcome.after.new)
