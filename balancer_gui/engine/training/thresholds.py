"""Calibrates a two-class model's probabilities, and chooses the threshold for predicting the rare class.

Each fold is scored with a calibration and a threshold that were learned on other folds.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...numerics.arrays import Flags, Floats
from ...numerics.statistics import fit_logistic
from .folds import Folds

_CLIP = 0.005
"""A forest can predict exactly 0 or 1, which has no logit. For a very rare class, the floor is lower."""
_RAW_SHARE = 1e-6
"""This share of the raw probability is kept, so that clipping does not make different rows equal."""
_BANDS = 10
_MOST_CUT_POINTS = 2000


@dataclass(frozen=True)
class Goal:
    """Says what a threshold is chosen for. By default, the cost of a miss is the ratio of the classes."""

    miss_cost: float | None = None
    """A miss costs as much as this many false alarms."""
    min_recall: float | None = None
    """If it is given, it decides, and the cost only prices the mistakes."""
    flag_share: float | None = None
    """This share of all rows is to be flagged. If it is given, it decides before the other two."""

    def __bool__(self) -> bool:
        return (self.miss_cost, self.min_recall, self.flag_share) != (None, None, None)


@dataclass(frozen=True)
class Threshold:
    """Predicts the rare class for ("flags") a risk of at least `value`. The counts are per 1,000 rows."""

    value: float
    raw_value: float
    """This is the same threshold on the model's probabilities before calibration."""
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
    def flagged_share(self) -> float:
        return (self.found + self.false_alarms) / 1000

    @property
    def cost_per_1000(self) -> float:
        return self.miss_cost * self.missed + self.false_alarms

    def to_json(self) -> dict[str, Any]:
        names = ("value", "recall", "precision", "cost_per_1000", "miss_cost", "raw_value", "flagged_share")
        counts = {f"{name}_per_1000": getattr(self, name) for name in ("found", "missed", "false_alarms")}
        return {name: getattr(self, name) for name in names} | counts


@dataclass(frozen=True, eq=False)
class Sigmoid:
    """Maps raw probabilities to risks, by a logistic regression of the true class on their logit."""

    slope: float
    intercept: float
    floor: float

    def risks(self, raw: Floats) -> Floats:
        scores = self.slope * _logit(raw, self.floor) + self.intercept
        fitted = 1 / (1 + np.exp(-np.maximum(scores, -700)))
        return (1 - _RAW_SHARE) * fitted + _RAW_SHARE * raw


@dataclass(frozen=True, eq=False)
class Calibration(Sigmoid):
    """This is a fitted sigmoid, with what is needed to choose a threshold on its risks."""

    rare_probabilities: Floats
    """These are the raw probabilities of the rare rows that it learned from, ascending, one for each row."""
    cut_points: Floats
    """These are some of the raw probabilities of all its rows, ascending."""
    flagged_shares: Floats
    """Each cut point, as a threshold, flags this share of those rows."""

    @classmethod
    def of(cls, raw: Floats, is_rare: Flags, repeats: int = 1) -> "Calibration":
        """Fit it. Repeated folds give several probabilities for a row, which count only as one."""
        floor = min(_CLIP, float(is_rare.mean()) / 4)  # Or every value near the threshold would be clipped.
        slope, intercept = fit_logistic(_logit(raw, floor), is_rare)
        if slope <= 0:  # The model knows nothing, and reversing its order would only fit the noise.
            slope = 0.0
            intercept = math.log(is_rare.sum() / (~is_rare).sum())
        rare_probabilities = np.sort(raw[is_rare])[(repeats - 1) // 2 :: repeats]
        return cls(slope, intercept, floor, rare_probabilities, *_cut_points(raw))

    def limit(
        self, miss_cost: float, min_recall: float | None, flag_share: float | None = None
    ) -> tuple[float, float]:
        """Return the least risk that is flagged, and the raw probability that has this risk."""
        if flag_share is not None:
            raw = self.cut_points[[np.abs(self.flagged_shares - flag_share).argmin()]]
            return float(self.risks(raw)[0]), float(raw[0])
        if min_recall is not None:
            # With this rank, a new rare row lies at or above it with at least that chance.
            rank = math.floor((1 - min_recall) * (len(self.rare_probabilities) + 1) + 1e-9)
            raw = self.rare_probabilities[max(rank - 1, 0) :][:1]
            return float(self.risks(raw)[0]), float(raw[0])
        risk = 1 / (1 + miss_cost)
        lowest, highest = self.risks(np.array([self.floor, 1 - _CLIP]))
        if not lowest < risk < highest or not self.slope:
            return risk, float(risk > lowest)
        return risk, 1 / (1 + math.exp((self.intercept + math.log(miss_cost)) / self.slope))


@dataclass(frozen=True, eq=False)
class ScoredRisks:
    """These are the ascending risks of each class's rows, by a calibration that other rows gave."""

    calibration: Calibration
    rare: Floats
    common: Floats

    @classmethod
    def of(cls, calibration: Calibration, raw: Floats, is_rare: Flags) -> "ScoredRisks":
        risks = calibration.risks(raw)
        return cls(calibration, np.sort(risks[is_rare]), np.sort(risks[~is_rare]))


@dataclass(frozen=True, eq=False)
class Risks:
    """These are one model's calibrated risks. They give any threshold at once, so it can follow a slider."""

    calibration: Calibration
    """This was learned on all folds, and is for rows outside them."""
    scored: tuple[ScoredRisks, ...]
    usual_cost: float
    """This is the cost of a miss if the goal gives none: the ratio of the classes."""
    raw_curve: tuple[Floats, Floats]
    """This is the calibration curve of the raw probabilities: each band's mean, and the true rate there."""
    calibrated_curve: tuple[Floats, Floats]

    @classmethod
    def of(cls, raw: Sequence[Floats], is_rare: Sequence[Flags], folds: Folds, usual_cost: float) -> "Risks":
        """`raw` and `is_rare` have an array for each fold's test rows."""
        scored = []
        for at in range(len(folds.usable)):
            if others := folds.others(at):
                calibration = Calibration.of(
                    np.concatenate([raw[j] for j in others]), np.concatenate([is_rare[j] for j in others])
                )
                scored.append(ScoredRisks.of(calibration, raw[at], is_rare[at]))
        curve = _calibrated_curve(scored)
        pooled = np.concatenate(raw)
        truth = np.concatenate(is_rare)
        calibration = Calibration.of(pooled, truth, repeats=len({fold.repeat for fold in folds.usable}))
        return cls(calibration, tuple(scored), usual_cost, _calibration_curve(pooled, truth), curve)

    def with_folds_of(self, sources: Sequence["Risks"]) -> "Risks":
        """Take each fold's risks from its own source. The first period in time has no risks to take."""
        scored = tuple(source.scored[at] for at, source in enumerate(sources[-len(self.scored) :]))
        return replace(self, scored=scored, calibrated_curve=_calibrated_curve(scored))

    def threshold(self, goal: Goal) -> Threshold:
        cost = goal.miss_cost or self.usual_cost
        counts = np.zeros(4)
        for fold in self.scored:
            limit, _ = fold.calibration.limit(cost, goal.min_recall, goal.flag_share)
            missed = np.searchsorted(fold.rare, limit)
            passed = np.searchsorted(fold.common, limit)
            counts += len(fold.rare) - missed, missed, len(fold.common) - passed, passed
        found, missed_rows, false_alarms = (1000 * counts[:3] / counts.sum()).tolist()
        value, raw_value = self.calibration.limit(cost, goal.min_recall, goal.flag_share)
        return Threshold(value, raw_value, cost, found, missed_rows, false_alarms)


def _cut_points(raw: Floats) -> tuple[Floats, Floats]:
    """Return thresholds, and the share of rows that each flags. They are closest where few are flagged."""
    ascending = np.sort(raw)
    counts = np.geomspace(1, len(raw), _MOST_CUT_POINTS).round().astype(np.intp)
    points = np.unique(ascending[-counts])
    return points, 1 - np.searchsorted(ascending, points) / len(raw)


def _calibrated_curve(scored: Sequence[ScoredRisks]) -> tuple[Floats, Floats]:
    rare = np.concatenate([fold.rare for fold in scored])
    risks = np.concatenate([rare, *(fold.common for fold in scored)])
    return _calibration_curve(risks, np.arange(len(risks)) < len(rare))


def _calibration_curve(risks: Floats, is_rare: Flags) -> tuple[Floats, Floats]:
    """Return each band's mean risk and true rate. Bands hold equal total risk, so the few high ones show."""
    order = np.argsort(risks, kind="stable")
    risks = risks[order]
    before = (risks.cumsum() - risks)[np.searchsorted(risks, risks)]  # Equal risks share a band.
    bands = (_BANDS * before / max(risks.sum(), 1e-300)).astype(np.intp)
    sizes = np.bincount(bands)
    filled = sizes > 0
    means, rates = (np.bincount(bands, values)[filled] / sizes[filled] for values in (risks, is_rare[order]))
    return means, rates


def _logit(probabilities: Floats, floor: float) -> Floats:
    clipped = np.clip(probabilities, floor, 1 - _CLIP)
    return np.log(clipped / (1 - clipped))
