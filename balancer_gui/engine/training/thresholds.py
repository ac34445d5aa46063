"""For two classes: turning a model's answers into true risks, and choosing where to cut them.

A fold is scored with a calibration and a cut-off that were learned on other folds.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...numerics.arrays import Flags, Floats
from ...numerics.statistics import logistic_line
from .folds import Folds

_CLIP = 0.005
"""A forest answers exactly 0 or 1, which has no logit. For a very rare class, the lower end is lower."""
_OWN_SHARE = 1e-6
"""So much of the model's own answer is kept, so that clipping does not make different rows equal."""
_BANDS = 10


@dataclass(frozen=True)
class Goal:
    """What the cut-off is chosen for. With neither, the cost of a miss is the ratio of the classes."""

    miss_cost: float | None = None
    """In false alarms."""
    min_recall: float | None = None
    """If it is given, it decides, and the cost only prices the mistakes."""

    def __bool__(self) -> bool:
        return self.miss_cost is not None or self.min_recall is not None


@dataclass(frozen=True)
class CutOff:
    """A row is flagged if its risk is at least `value`. The counts are per 1,000 rows."""

    value: float
    raw_value: float
    """The same on the model's own answers, before calibration."""
    miss_cost: float
    found: float
    missed: float
    false_alarms: float

    @property
    def recall(self) -> float:
        return self.found / (self.found + self.missed)

    @property
    def precision(self) -> float:
        return self.found / (self.found + self.false_alarms) if self.found else 0.0

    @property
    def cost_per_1000(self) -> float:
        return self.miss_cost * self.missed + self.false_alarms

    def to_json(self) -> dict[str, Any]:
        names = ("value", "recall", "precision", "cost_per_1000", "miss_cost", "raw_value")
        counts = {f"{name}_per_1000": getattr(self, name) for name in ("found", "missed", "false_alarms")}
        return {name: getattr(self, name) for name in names} | counts


@dataclass(frozen=True, eq=False)
class Calibration:
    """A logistic regression of the truth on the logit of the model's answer."""

    slope: float
    intercept: float
    floor: float
    rare_answers: Floats
    """Those for the rare rows that it was learned on, rising. There is one for each real row."""

    @classmethod
    def of(cls, answers: Floats, is_rare: Flags, repeats: int = 1) -> "Calibration":
        """Repeated folds give several answers for each row, which are no more evidence than one."""
        floor = min(_CLIP, float(is_rare.mean()) / 4)  # Or every answer near the cut-off would be clipped.
        slope, intercept = logistic_line(_logit(answers, floor), is_rare)
        if slope <= 0:  # The model knows nothing, and turning its order round would only fit the noise.
            slope, intercept = 0.0, math.log(is_rare.sum() / (~is_rare).sum())
        return cls(slope, intercept, floor, np.sort(answers[is_rare])[(repeats - 1) // 2 :: repeats])

    def risks(self, answers: Floats) -> Floats:
        from scipy.special import expit

        return (1 - _OWN_SHARE) * expit(
            self.slope * _logit(answers, self.floor) + self.intercept
        ) + _OWN_SHARE * answers

    def limit(self, miss_cost: float, min_recall: float | None) -> tuple[float, float]:
        """The least risk that is flagged, and the model's own answer there."""
        if min_recall is not None:
            # With this rank, a new rare row lies at or above it with at least that chance.
            rank = math.floor((1 - min_recall) * (len(self.rare_answers) + 1) + 1e-9)
            answer = self.rare_answers[max(rank - 1, 0) :][:1]
            return float(self.risks(answer)[0]), float(answer[0])
        risk = 1 / (1 + miss_cost)
        lowest, highest = self.risks(np.array([self.floor, 1 - _CLIP]))
        if not lowest < risk < highest or not self.slope:
            return risk, float(risk > lowest)
        return risk, 1 / (1 + math.exp((self.intercept + math.log(miss_cost)) / self.slope))


@dataclass(frozen=True, eq=False)
class ScoredRisks:
    """Some rows' risks, rising, by a calibration that was learned on other rows."""

    calibration: Calibration
    rare: Floats
    common: Floats

    @classmethod
    def of(cls, calibration: Calibration, answers: Floats, is_rare: Flags) -> "ScoredRisks":
        risks = calibration.risks(answers)
        return cls(calibration, np.sort(risks[is_rare]), np.sort(risks[~is_rare]))


@dataclass(frozen=True, eq=False)
class Risks:
    """One candidate's calibrated risks. Any cut-off is read from them at once, so a slider can follow."""

    calibration: Calibration
    """Learned on all folds. It is for new rows."""
    scored: tuple[ScoredRisks, ...]
    usual_cost: float
    own_bands: tuple[Floats, Floats]
    """The model's own answers in bands: their mean in each, and the true rate there."""
    calibrated_bands: tuple[Floats, Floats]

    @classmethod
    def of(
        cls, answers: Sequence[Floats], truths: Sequence[Flags], folds: Folds, usual_cost: float
    ) -> "Risks":
        scored = []
        for at, fold in enumerate(folds.each):
            others = [j for j, one in enumerate(folds.each) if one.repeat == fold.repeat and j != at]
            if others := [j for j in others if j < at or not folds.in_time]:
                learned = Calibration.of(
                    np.concatenate([answers[j] for j in others]), np.concatenate([truths[j] for j in others])
                )
                scored.append(ScoredRisks.of(learned, answers[at], truths[at]))
        every, truth = np.concatenate(answers), np.concatenate(truths)
        rare, common = (
            np.concatenate([one.rare for one in scored]),
            np.concatenate([one.common for one in scored]),
        )
        calibrated = _in_bands(np.append(rare, common), np.arange(len(rare) + len(common)) < len(rare))
        repeats = len({fold.repeat for fold in folds.each})
        return cls(
            Calibration.of(every, truth, repeats),
            tuple(scored),
            usual_cost,
            _in_bands(every, truth),
            calibrated,
        )

    def cut_off(self, goal: Goal) -> CutOff:
        cost, counts = goal.miss_cost or self.usual_cost, np.zeros(4)
        for one in self.scored:
            limit, _ = one.calibration.limit(cost, goal.min_recall)
            missed, passed = np.searchsorted(one.rare, limit), np.searchsorted(one.common, limit)
            counts += len(one.rare) - missed, missed, len(one.common) - passed, passed
        found, missed_rows, false_alarms = (1000 * counts[:3] / counts.sum()).tolist()
        return CutOff(*self.calibration.limit(cost, goal.min_recall), cost, found, missed_rows, false_alarms)


def _in_bands(risks: Floats, is_rare: Flags) -> tuple[Floats, Floats]:
    """Each band holds as much of the risk as any other, so that the few high risks are not lost in one."""
    order = np.argsort(risks, kind="stable")
    risks, is_rare = risks[order], is_rare[order]
    before = (risks.cumsum() - risks)[np.searchsorted(risks, risks)]  # Equal risks share a band.
    bands = (_BANDS * before / max(risks.sum(), 1e-300)).astype(np.intp)
    sizes = np.bincount(bands)
    means, rates = (np.bincount(bands, part)[sizes > 0] / sizes[sizes > 0] for part in (risks, is_rare))
    return means, rates


def _logit(answers: Floats, floor: float) -> Floats:
    clipped = np.clip(answers, floor, 1 - _CLIP)
    return np.log(clipped / (1 - clipped))
