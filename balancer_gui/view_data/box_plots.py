"""Computes the box plots of the numeric features' real rows, before and after the steps."""

from dataclasses import dataclass

import numpy as np

from ..engine.result import Result
from ..messages import Message, Text, number_text
from ..numerics.arrays import Floats
from ..numerics.progress import SILENT, Progress
from ..numerics.statistics import finite_values
from .comparison import sides
from .numeric_features import chart_titles, numeric_features

MOST_COLUMNS = 12
MOST_OUTLIERS = 60
_HEADER = (
    Message("Column"),
    Message("Values"),
    Message("Lower whisker"),
    Message("First quartile"),
    Message("Median"),
    Message("Third quartile"),
    Message("Upper whisker"),
    Message("Outliers"),
)


@dataclass(frozen=True, eq=False)
class Box:
    count: int
    """This many values are finite. The others are left out."""
    low: float
    first_quartile: float
    median: float
    third_quartile: float
    high: float
    outlier_count: int
    outliers: Floats
    """These are the ones to draw, in order. They always include the two most extreme."""

    @property
    def figures(self) -> tuple[float, ...]:
        return self.low, self.first_quartile, self.median, self.third_quartile, self.high


@dataclass(frozen=True, eq=False)
class BoxPanel:
    title: Text
    boxes: list[Box | None]
    """A column that has no values on this side has None."""

    @property
    def span(self) -> tuple[float, float]:
        """Return the lowest and highest value of all its columns."""
        ends = [float(end) for box in self.boxes if box for end in (*box.figures, *box.outliers)]
        return min(ends, default=0.0), max(ends, default=0.0)


@dataclass(frozen=True, eq=False)
class BoxPlots:
    columns: list[str]
    titles: list[str]
    panels: list[BoxPanel]
    """They are before and after. There is one if the steps changed nothing, and none with no column."""
    caption: Text

    def table(self) -> list[list[Text]]:
        rows: list[list[Text]] = [[Message("Table"), *_HEADER]]
        for panel in self.panels:
            for title, box in zip(self.titles, panel.boxes, strict=True):
                rows.append([panel.title, title, *_cells(box)])
        return rows if len(self.panels) > 1 else [row[1:] for row in rows]


def box_plots_of(result: Result, step: int | None = None, progress: Progress = SILENT) -> BoxPlots:
    before, after = sides(result, step)
    features = numeric_features(before, after, least=1)
    if not features:
        return BoxPlots([], [], [], Message("Box plots need a numeric feature, and the table has none."))
    changed = [feature for feature in features if feature.is_changed]
    shown = sorted(features, key=lambda feature: not feature.is_changed)[:MOST_COLUMNS]
    is_compared = any(feature.before for feature in shown) and (
        bool(changed) or len(before.stage.real) != len(after.stage.real)
    )
    old: list[Box | None] = []
    new: list[Box | None] = []
    for index, feature in enumerate(shown):
        progress(index / len(shown))
        new.append(_box_of(after.stage.real.numbers[feature.after.name]))
        if is_compared:
            old.append(_box_of(before.stage.real.numbers[feature.before.name]) if feature.before else None)
    panels = [BoxPanel(before.title, old), BoxPanel(after.title, new)] if is_compared else [BoxPanel("", new)]
    choice = Message(
        "{shown} of the {total} numeric features are shown, starting with those that the steps changed."
        if changed
        else "The first {shown} of the {total} numeric features are shown.",
        shown=len(shown),
        total=len(features),
    )
    is_thinned = any(box.outlier_count > MOST_OUTLIERS for box in (*old, *new) if box)
    thinned = Message("At most {count} outliers are drawn for a column.", count=MOST_OUTLIERS)
    sentences = [
        Message("Real training rows only." if len(after.stage.test) else "Real rows only."),
        Message("Boxes show the median and quartiles, and whiskers the furthest values within 1.5 IQR."),
        thinned if is_thinned else None,
        choice if len(shown) < len(features) else None,
    ]
    columns = [feature.after for feature in shown]
    return BoxPlots(
        [column.name for column in columns], chart_titles(columns), panels, Message.join(sentences)
    )


def _box_of(values: Floats) -> Box | None:
    ordered = np.sort(finite_values(values))
    if not len(ordered):
        return None
    first, median, third = (_quantile(ordered, share) for share in (0.25, 0.5, 0.75))
    reach = 1.5 * (third - first)
    start = int(np.searchsorted(ordered, first - reach, "left"))
    stop = int(np.searchsorted(ordered, third + reach, "right"))
    outliers = np.concatenate([ordered[:start], ordered[stop:]])
    drawn = outliers
    if len(outliers) > MOST_OUTLIERS:
        drawn = outliers[np.linspace(0, len(outliers) - 1, MOST_OUTLIERS).round().astype(np.intp)]
    # An interpolated quartile can lie beyond the last value that is not an outlier.
    low = min(float(ordered[start]), first)
    high = max(float(ordered[stop - 1]), third)
    return Box(len(ordered), low, first, median, third, high, len(outliers), drawn)


def _quantile(ordered: Floats, share: float) -> float:
    """Interpolate linearly. Halving first keeps the distance between two huge values finite."""
    position, fraction = divmod(share * (len(ordered) - 1), 1)
    low = float(ordered[int(position)])
    high = float(ordered[int(position) + bool(fraction)])
    half = fraction * (high / 2 - low / 2)
    return min(low + half + half, high)


def _cells(box: Box | None) -> list[Text]:
    if box is None:
        return [number_text(0), *[""] * 6]
    figures = [number_text(figure, ".5r") for figure in box.figures]
    return [number_text(box.count), *figures, number_text(box.outlier_count)]
