"""Advice that points to the preparing steps."""

from collections.abc import Iterator

import numpy as np

from ..edits.built_in import BuiltIns
from ..edits.placement import stage_at
from ..edits.quick_edits import PointedClasses, PointedColumns
from ..engine.stages.batches import column_in
from ..numerics.arrays import NONE
from .adviser import Advice, Adviser

_TINY = 6
"""With fewer rows, a class has not the five neighbours that SMOTE looks for, nor a row for every fold."""
_MOSTLY = 0.8


def tiny_classes(adviser: Adviser) -> Iterator[Advice]:
    result = adviser.result
    sizes = stage_at(result, result.head).counts
    tiny = np.flatnonzero((sizes > 0) & (sizes < _TINY)).tolist()
    needed = ("recode", "remove_rows")
    if not tiny or sizes.max() < 5 * _TINY or not all(one in BuiltIns(adviser.catalogue) for one in needed):
        return
    pointed = PointedClasses(result, adviser.catalogue, result.head, tiny)
    if len(tiny) > 1:
        label, recipe = "Merge them as 'other'", pointed.merged("other")
    elif np.count_nonzero(sizes) > 2:
        label, recipe = "Remove it", pointed.removed()
    else:
        return
    yield Advice.of(
        "tiny_classes",
        "{classes:Class|Classes} {classes} {classes:has|have} under {least} rows: "
        "too few to learn from, or to make new rows between.",
        label,
        recipe,
        classes=pointed.names,
        least=_TINY,
    )


def rows_without_class(adviser: Adviser) -> Iterator[Advice]:
    result = adviser.result
    target, count = result.last.target, np.count_nonzero(result.last.real.labels == NONE)
    if target is not None and count and "drop_gaps" in BuiltIns(adviser.catalogue):
        recipe = _pointed(adviser, [target.name]).without_gaps()
        yield Advice.of(
            "no_class",
            "{count:# row has|# rows have} no class in {columns}, so {count:it teaches|they teach} nothing.",
            "Remove it" if count == 1 else "Remove them",
            recipe,
            columns=[target.name],
            count=count,
        )


def gaps(adviser: Adviser) -> Iterator[Advice]:
    stage, built_ins = adviser.result.last, BuiltIns(adviser.catalogue)
    counts = {}
    has_gaps = (
        gap for run in stage.real.number_runs(stage.number_names) for gap in np.any(np.isnan(run), axis=1)
    )
    whole = {name for name, gap in zip(stage.number_names, has_gaps, strict=True) if not gap}
    for name in (name for name, one in stage.columns.items() if one.role == "feature" and name not in whole):
        adviser.progress(0)
        if 0 < (count := np.count_nonzero(column_in(stage, stage.real, name).gaps)) < len(stage.real):
            counts[name] = count
    if (
        empty := [n for n in counts if counts[n] > _MOSTLY * len(stage.real)]
    ) and "drop_columns" in built_ins:
        yield Advice.of(
            "mostly_gaps",
            "{columns} {columns:is|are} over {share:.0%} gaps, so filling would make up most of the values.",
            "Drop it" if len(empty) == 1 else "Drop them",
            _pointed(adviser, empty).dropped(),
            columns=empty,
            share=_MOSTLY,
        )
    kinds = (
        (stage.real.numbers, "fill_missing", "Fill with the median"),
        (stage.real.categories, "fill_categories", "Fill with the commonest"),
    )
    for features, method, label in kinds:
        if (names := [name for name in counts if name in features]) and method in built_ins:
            recipe = _pointed(adviser, names).filled(method)
            yield Advice.of(
                "gaps",
                "{columns} {columns:has|have} {count:# gap|# gaps}, which many models refuse.",
                label,
                recipe,
                columns=names,
                count=sum(counts[name] for name in names),
            )


def _pointed(adviser: Adviser, names: list[str]) -> PointedColumns:
    return PointedColumns(adviser.result, adviser.catalogue, len(adviser.result.outcomes), names)
