"""Computes the Pearson correlations of the numeric features, before and after the steps."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from ..engine.result import Result
from ..engine.stages.schema import StageColumn
from ..engine.stages.stage import Stage
from ..messages import Message, Text, number_text
from ..numerics.arrays import Floats
from ..numerics.progress import SILENT, Progress
from ..numerics.statistics import sample_positions
from .comparison import Side, sides
from .numeric_features import Feature, chart_titles, numeric_features

MOST_COLUMNS = 12
_MOST_SCREENED_COLUMNS = 1_000
_MOST_SCREENED_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class CorrelationPanel:
    title: Text
    matrix: Floats
    """It has NaN where a column is absent or constant, or two columns share fewer than two rows."""
    rows: int

    @property
    def heading(self) -> Text:
        count = Message("{rows:# row|# rows}", rows=self.rows)
        return Message("{side} ({rows})", side=self.title, rows=count) if self.title else count


@dataclass(frozen=True, eq=False)
class Correlations:
    columns: list[str]
    titles: list[str]
    panels: list[CorrelationPanel]
    """They are before and after. There is one if there is no step, and none with fewer than two columns."""
    caption: Text

    def table(self) -> list[list[Text]]:
        rows: list[list[Text]] = [[Message("Table"), Message("Column"), *self.titles]]
        for panel in self.panels:
            for title, values in zip(self.titles, panel.matrix.tolist(), strict=True):
                cells = [
                    "" if np.isnan(value) else number_text(round(value, 3) + 0, ".3f") for value in values
                ]
                rows.append([panel.title, title, *cells])
        return rows if len(self.panels) > 1 else [row[1:] for row in rows]


def correlations_of(result: Result, step: int | None = None, progress: Progress = SILENT) -> Correlations:
    before, after = sides(result, step)
    features = numeric_features(before, after, least=2)
    if len(features) < 2:
        return Correlations([], [], [], Message("Correlations need at least two numeric features."))
    shown = _most_correlated(features[:_MOST_SCREENED_COLUMNS], after.stage, progress.part(0, 0.2))
    columns = [feature.after for feature in shown]
    panels = [_panel(after, list(columns), progress.part(0.2, 0.6))]
    if result.outcomes and sum(feature.before is not None for feature in shown) > 1:
        panels.insert(0, _panel(before, [feature.before for feature in shown], progress.part(0.6, 1)))
    choice = Message(
        "The {shown} of the {total} numeric features that correlate most strongly with another are shown."
        if len(features) <= _MOST_SCREENED_COLUMNS
        else "The {shown} of the first {total} numeric features that correlate most strongly with another "
        "are shown.",
        shown=len(shown),
        total=min(len(features), _MOST_SCREENED_COLUMNS),
    )
    sentences = [
        Message(
            "Each pair uses the training rows that have both values."
            if len(after.stage.test)
            else "Each pair uses the rows that have both values."
        ),
        Message("'After' includes {count:# added row|# added rows}.", count=len(after.stage.new))
        if len(after.stage.new)
        else None,
        choice if len(shown) < len(features) else None,
    ]
    names = [column.name for column in columns]
    return Correlations(names, chart_titles(columns), panels, Message.join(sentences))


def _most_correlated(features: list[Feature], stage: Stage, progress: Progress) -> list[Feature]:
    """Take the strongest pairs in a sample of the real rows, and keep each pair's columns together."""
    if len(features) <= MOST_COLUMNS:
        return features
    positions = sample_positions(len(stage.real), _MOST_SCREENED_ROWS)
    scores = np.zeros((len(features), len(positions)))
    for index, feature in enumerate(features):
        progress(index / len(features))
        values = stage.real.numbers[feature.after.name][positions]
        is_known = np.isfinite(values)
        if (unit := _unit_deviations(values[is_known])) is not None:
            scores[index, is_known] = unit
    firsts, seconds = np.triu_indices(len(features), 1)
    strengths = np.abs(scores @ scores.T)[firsts, seconds]
    chosen: dict[int, None] = {}
    for pair in np.argsort(-strengths.round(9), kind="stable"):
        chosen |= dict.fromkeys([int(firsts[pair]), int(seconds[pair])])
        if len(chosen) >= MOST_COLUMNS:
            break
    return [features[index] for index in chosen][:MOST_COLUMNS]


def _panel(side: Side, columns: list[StageColumn | None], progress: Progress) -> CorrelationPanel:
    stage = side.stage
    values = {
        index: np.concatenate([stage.real.numbers[column.name], stage.new.numbers[column.name]])
        for index, column in enumerate(columns)
        if column
    }
    known = {index: np.isfinite(numbers) for index, numbers in values.items()}
    complete = {index: _unit_deviations(values[index]) for index in values if known[index].all()}
    matrix = np.full((len(columns), len(columns)), np.nan)
    for pair in combinations_with_replacement(values, 2):
        progress(pair[0] / len(columns))
        if all(index in complete for index in pair):
            first, second = (complete[index] for index in pair)
        else:
            both = known[pair[0]] & known[pair[1]]
            first, second = (_unit_deviations(values[index][both]) for index in pair)
        if first is not None and second is not None:
            matrix[pair] = matrix[pair[::-1]] = np.clip(np.einsum("i,i", first, second), -1, 1)
    return CorrelationPanel(side.title, matrix, len(stage))


def _unit_deviations(values: Floats) -> Floats | None:
    """Centre finite values and scale them to length 1. A constant gives None."""
    if not len(values) or (low := values.min()) == (high := values.max()):
        return None
    # Scaling by a power of two loses no digit, and keeps the squares of huge and tiny values in range.
    deviations: Floats = np.ldexp(values, -np.frexp(max(-low, high))[1])
    deviations -= deviations.mean()
    deviations /= np.sqrt(np.einsum("i,i", deviations, deviations))
    return deviations
