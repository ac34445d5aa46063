"""A saved recipe's normalisers, used with the numbers that they learned. Nothing is fitted or resampled."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ..api.context import Context
from ..api.errors import Refusal
from ..api.normalising.column_normaliser import ByColumn
from ..api.normalising.normaliser import Normaliser
from ..api.notes import Note
from ..api.phrases import counted
from ..numerics.arrays import Floats
from ..numerics.progress import SILENT, Progress
from .plugins.catalogue import Catalogue, Entry
from .plugins.faults import calling_plugin
from .recipes.recipe_file import Learned, SavedRecipe
from .recipes.spec import Step
from .steps.normalising import Fit

_MOST_WARNINGS = 100


@dataclass
class Tally:
    """What came up, over all the parts of a table."""

    outside: Counter[str] = field(default_factory=Counter)
    warnings: dict[str, None] = field(default_factory=dict)

    def warn(self, text: str) -> None:
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings[text] = None


@dataclass(frozen=True, eq=False)
class Normalisers:
    steps: tuple[tuple[Entry, Fit], ...]
    inverse: bool

    @classmethod
    def of(cls, saved: SavedRecipe, catalogue: Catalogue, inverse: bool = False) -> "Normalisers":
        steps = []
        for number, (step, learned) in enumerate(zip(saved.recipe.steps, saved.learned, strict=True), 1):
            if step.enabled and (entry := catalogue.entry(step.method)).kind == "normaliser":
                fit = _restored(entry, step, learned, f"Step {number}, {entry.title} ({entry.id}),")
                if inverse and not fit.method.has_inverse():
                    raise Refusal(
                        f"Step {number}, {entry.title} ({entry.id}), has no inverse, "
                        "so the original units cannot "
                        "be brought back. Export with the original columns kept instead (--keep-originals)."
                    )
                steps.append((entry, fit))
        return cls(tuple(steps), inverse)

    @property
    def ranges(self) -> dict[str, Floats]:
        """Each normalised column, with the range that was fitted in its original units."""
        found: dict[str, Floats] = {}
        for _, fit in self.steps:
            found = dict(zip(fit.columns, fit.ranges, strict=True)) | found
        return found

    def run(
        self, columns: Mapping[str, Floats], tally: Tally, progress: Progress = SILENT
    ) -> dict[str, Floats]:
        answer = self._through(columns, self.inverse, tally.warn, progress)
        if self.inverse and not self._rough():
            answer = self._shortest(answer, columns)
        for name, (low, high) in self.ranges.items():
            values = answer[name] if self.inverse else columns[name]
            slack = 1e-9 * (high / 2 - low / 2) if self.inverse else 0.0
            tally.outside[name] += int(np.count_nonzero((values < low - slack) | (values > high + slack)))
        return answer

    def notes(self, tally: Tally) -> list[Note]:
        texts = [
            f"Column '{name}': {counted(count, 'value is', 'values are')} outside the fitted range, "
            f"{low:.10g} to {high:.10g}."
            for name, (low, high) in self.ranges.items()
            if (count := tally.outside[name])
        ]
        if self.inverse:
            texts += [
                f"{title} has no exact inverse, so values come back only roughly." for title in self._rough()
            ]
        if not self.steps:
            texts.append("The recipe has no normaliser, and applying never resamples, so no value changes.")
        return [Note.plain(text, "warning") for text in (*texts, *tally.warnings)]

    def _rough(self) -> list[str]:
        return [entry.title for entry, fit in self.steps if not fit.method.inverse_is_exact()]

    def _through(
        self, columns: Mapping[str, Floats], inverse: bool, warn: Callable[[str], None], progress: Progress
    ) -> dict[str, Floats]:
        columns = dict(columns)
        for done, (entry, fit) in enumerate(self.steps[::-1] if inverse else self.steps):
            share = progress.part(done / len(self.steps), (done + 1) / len(self.steps))
            context = Context(progress=share, warn=lambda text, e=entry: warn(f"{e.title}: {text}"))  # type: ignore[misc]
            values = np.array([columns[name] for name in fit.columns]).T
            with calling_plugin(entry.plugin):
                values = fit.inverse(values, context) if inverse else fit.transform(values, context)
            columns |= zip(fit.columns, values.T, strict=True)
        return columns

    def _shortest(self, originals: dict[str, Floats], given: Mapping[str, Floats]) -> dict[str, Floats]:
        """Rounding brings 29.85 back as 29.849999999999998.

        Where both give the same value, take the short one.
        """
        short = dict(originals)
        for name, (low, high) in self.ranges.items():
            if low < high and 1e-9 < (size := max(-low, high)) < 1e15:
                with np.errstate(over="ignore"):
                    short[name] = np.round(originals[name], 11 - int(np.log10(size))) + 0.0
        again = self._through(short, False, lambda _text: None, SILENT)
        return {name: np.where(again[name] == given[name], short[name], originals[name]) for name in short}


def _restored(entry: Entry, step: Step, learned: Learned | None, which: str) -> Fit:
    again = "Run the recipe on its training table, and save it again."
    if learned is None:
        raise Refusal(f"{which} has no fitted numbers. {again}")
    with calling_plugin(entry.plugin):
        method = entry.configured(step.options)
        assert isinstance(method, Normaliser)
        try:
            state = method.state_type().model_validate_json(json.dumps(dict(learned.state)))
        except ValueError:
            state = None
    filled = {name for name, span in learned.ranges.items() if span}
    if (
        state is None
        or not learned.ranges
        or (isinstance(state, ByColumn) and filled != {*state.columns, *state.constant})
    ):
        raise Refusal(f"{which} has damaged fitted numbers. {again}")
    ranges = np.array([span or (np.nan, np.nan) for span in learned.ranges.values()])
    return Fit(method, tuple(learned.ranges), state, ranges)
