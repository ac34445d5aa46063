"""Features that give the class away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ...api.normalising.column_normaliser import ColumnNormaliser
from ...api.note_merging import merged
from ...api.notes import Note, Remedy
from ...api.phrases import command_line, in_quotes
from ...engine.plugins.catalogue import Catalogue
from ...engine.result import Outcome, Result
from ...engine.stages.stage import Stage
from ...numerics.progress import Progress
from ..shortcuts.placement import names_across
from ..shortcuts.pointed import PointedColumns
from .class_rates import Rating, ratings

_LEAKING_AUC, _LEAKING_SHARE = 0.95, 0.25
_IF_LATE = "If it is filled in only after the outcome, the scores are too good, and a model must not use it."
_TELLS_ALL = "{columns} alone gives away which rows are {label!q} (ROC-AUC {auc:.2f}). " + _IF_LATE
_TELLS_SOME = (
    "{columns} alone picks out {share:.0%} of class {label!q}, with almost no other row. " + _IF_LATE
)
_MANY = (
    "{notes} columns each give the class away: {columns}. "
    "Any that is filled in only after the outcome makes the scores too good, and a model must not use it."
)

_rated: WeakKeyDictionary[Stage, dict[str, Rating]] = WeakKeyDictionary()
"""Most edits leave the first stage as it is."""


@dataclass(frozen=True)
class RatedColumn:
    name: str
    position: int
    """It has that name after this many steps."""
    rating: Rating

    @property
    def leaks(self) -> bool:
        return self.rating.auc >= _LEAKING_AUC or self.rating.sure_share >= _LEAKING_SHARE


def surviving_columns(result: Result, progress: Progress) -> list[RatedColumn]:
    """The features that reach the model, themselves or through the columns that are made from them.

    A column that a later step makes is among them only if it leaks, and its sources do not.
    """

    def rated(stage: Stage, names: Sequence[str]) -> dict[str, Rating]:
        if (found := _rated.get(stage)) is None:
            found = _rated[stage] = ratings(result.split.truly_real(stage.real), names, progress)
        return found

    first = rated(result.first, _features(result.first))
    # Each feature of the present stage, with the columns that it comes from.
    sources = {name: {RatedColumn(name, result.head, rating)} for name, rating in first.items()}
    for position, outcome in enumerate(result.outcomes[result.head :], result.head + 1):
        if outcome.before.columns is outcome.after.columns:
            continue
        across, features = names_across(outcome.before, outcome.after), _features(outcome.after)
        earlier, sources = sources, {across[name]: found for name, found in sources.items() if name in across}
        if _mixes_columns(outcome):
            mixed = {one for name in outcome.fitted.ranges for one in earlier.get(name, ())}
            sources |= dict.fromkeys(outcome.fitted.ranges, mixed)
        made = _made(outcome, features) if first else []
        for name, rating in rated(outcome.after, made).items():
            encodes = outcome.after.columns[name].encodes
            inputs = [encodes] if encodes in earlier else outcome.fitted.inputs
            sources[name] = {one for source in inputs for one in earlier.get(source, ())}
            own = RatedColumn(name, position, rating)
            if own.leaks and not any(one.leaks for one in sources[name]):
                sources[name].add(own)
        sources = {name: sources[name] for name in features if name in sources}
    found = {one for columns in sources.values() for one in columns}
    return sorted(found, key=lambda one: (-one.rating.auc, one.position, one.name))


def leak_warnings(columns: Sequence[RatedColumn], result: Result, catalogue: Catalogue) -> list[Note]:
    return merged(_warnings([one for one in columns if one.leaks], result, catalogue))


def _warnings(columns: Sequence[RatedColumn], result: Result, catalogue: Catalogue) -> Iterator[Note]:
    for column in columns:
        rating, tells_all = column.rating, column.rating.auc >= _LEAKING_AUC
        yield Note.of(
            "leak",
            _TELLS_ALL if tells_all else _TELLS_SOME,
            "warning",
            columns=[column.name],
            remedies=[_dropping(column, result, catalogue)],
            merged=_MANY,
            label=result.first.class_names[rating.label if tells_all else rating.sure_label],
            auc=rating.auc,
            share=rating.sure_share,
        )


def _dropping(column: RatedColumn, result: Result, catalogue: Catalogue) -> Remedy:
    return Remedy(
        f"Drop {in_quotes(column.name)}",
        lambda _: PointedColumns(result, catalogue, column.position, [column.name]).dropped(),
        command_line("--step", "drop_columns", f"column={column.name}"),
    )


def _mixes_columns(outcome: Outcome) -> bool:
    """As a normaliser does that works along the rows."""
    method = outcome.step.adapter.method if outcome.step else None
    return bool(outcome.fitted.ranges) and not isinstance(method, ColumnNormaliser)


def _features(stage: Stage) -> list[str]:
    return [*stage.number_names, *stage.category_names]


def _made(outcome: Outcome, features: Sequence[str]) -> list[str]:
    before = {column.untouched for column in outcome.before.columns.values() if column.role == "feature"}
    return [name for name in features if outcome.after.columns[name].untouched not in before]
