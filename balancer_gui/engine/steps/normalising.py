"""Fitting one normaliser to a stage's real rows, and using it on all rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.context import Context
from ...api.errors import Refusal
from ...api.method import State, checked_state
from ...api.normalising.normaliser import Normaliser
from ...api.normalising.value_checks import checked_values
from ...api.phrases import counted, quoted
from ...numerics.arrays import NONE, Floats, read_only
from ...numerics.parallel import in_parallel, slices
from ...numerics.progress import Progress
from ...numerics.statistics import all_finite
from ...tables import arrow
from ...tables.columns.cell_text import as_text
from ...tables.columns.numbers import parse_numbers
from ...tables.columns.source_column import SourceColumn
from ...tables.table import require_columns
from ..stages.stage import Block, Part, Stage

_WHERE: dict[Part, str] = {"real": "", "new": " (among the new rows)", "test": " (among the test rows)"}


@dataclass(frozen=True, eq=False)
class Fit:
    """A normaliser with what it learned."""

    method: Normaliser
    columns: tuple[str, ...]
    state: State
    ranges: Floats
    """For each column, the least and greatest value that it learned from. NaN if there were none."""

    def transform(self, values: Floats, context: Context) -> Floats:
        told: list[str] = []
        answer = self.method.transform(read_only(values), self.state, self._for_plugin(context, told.append))
        result = checked_values(answer, values, self.method)
        for text in told:
            context.warn(text)
        if not all_finite(result):
            for name, lost in zip(
                self.columns, (np.isfinite(values) & ~np.isfinite(result)).sum(axis=0), strict=True
            ):
                if lost and not any(f"'{name}'" in text for text in told):
                    context.warn(f"Column '{name}': {counted(lost, 'value')} became missing or infinite.")
        return result

    def inverse(self, values: Floats, context: Context) -> Floats:
        answer = self.method.inverse(read_only(values), self.state, self._for_plugin(context, context.warn))
        return checked_values(answer, values, self.method)

    def _for_plugin(self, context: Context, warn: Callable[[str], None]) -> Context:
        return replace(context, columns=self.columns, warn=warn)


def normalise(
    stage: Stage, method: Normaliser, chosen: tuple[str, ...] | None, context: Context, progress: Progress
) -> tuple[Stage, Fit]:
    columns = stage.number_names if chosen is None else tuple(dict.fromkeys(chosen))
    if not columns:
        remedy = (
            "Choose at least one."
            if chosen is not None
            else "Make a column a numeric feature, or name it in the step."
        )
        raise Refusal(f"There is no numeric column to normalise. {remedy}")
    require_columns(columns, stage.table.columns)
    for name in columns:
        if name not in stage.number_names:
            stage = _with_number_column(stage, name, context.warn)
    positions = [stage.number_names.index(name) for name in columns]
    everything = columns == stage.number_names

    def chosen_values(block: Block) -> Floats:
        return block.numbers if everything else block.numbers.T[positions].T

    learning = replace(context, columns=columns, progress=progress.part(0, 0.4))
    labels = None if stage.table.target is None else read_only(stage.real.labels)
    values, ranges = _finite_with_ranges(chosen_values(stage.real), columns, context.warn)
    fit = Fit(
        method,
        columns,
        checked_state(method.fit(read_only(values), labels, learning), method.state_type()),
        ranges,
    )

    def transformed(part: Part, block: Block) -> Block:
        if not len(block):
            return block

        def warn(text: str) -> None:
            if part in _WHERE:
                context.warn(f"{text.removesuffix('.')}{_WHERE[part]}.")

        share = progress.part(0.4, 0.7) if part == "real" else progress.part(0.7, 1)
        result = fit.transform(chosen_values(block), replace(context, warn=warn, progress=share))
        if everything:
            return replace(block, numbers=np.asfortranarray(result))
        numbers = np.array(block.numbers, order="F")
        numbers[:, positions] = result
        return replace(block, numbers=numbers)

    return replace(stage.with_blocks(transformed), normalised=stage.normalised | set(columns)), fit


def _finite_with_ranges(
    values: Floats, names: tuple[str, ...], warn: Callable[[str], None]
) -> tuple[Floats, Floats]:
    def extremes(column: Floats) -> tuple[float, float]:
        # A piece at a time, so that the second pass finds it in the processor's cache.
        pieces = [column[part] for part in slices(len(column), 2**16)]
        lows, highs = zip(*((np.fmin.reduce(piece), np.fmax.reduce(piece)) for piece in pieces), strict=True)
        return np.fmin.reduce(lows), np.fmax.reduce(highs)

    ranges = np.array(list(in_parallel(extremes, list(values.T), worthwhile=len(values) > 100_000)))
    if not np.isinf(ranges).any():
        return values, ranges
    for name, count in zip(names, np.isinf(values).sum(axis=0), strict=True):
        if count:
            warn(
                f"Column '{name}' has {counted(count, 'infinite value')}. "
                "It learns from the finite ones only."
            )
    return _finite_with_ranges(np.where(np.isinf(values), np.nan, values), names, warn)


def _with_number_column(stage: Stage, name: str, warn: Callable[[str], None]) -> Stage:
    """A step may name a flag or a carried column. From that step on, it is a numeric feature."""
    if stage.table.roles[name] == "target":
        raise Refusal(
            f"'{name}' is the target, and classes are not normalised. "
            "Choose other columns, or another target."
        )
    column, is_category = stage.table.columns[name], name in stage.category_names
    lookup = np.append(as_floats(column, column.levels.values if is_category else column.values), np.nan)
    warn(
        f"Column '{name}' was {'a category' if is_category else 'carried'}. From this step on it is a number."
    )
    if len(stage.new) and not is_category:
        warn(
            f"Column '{name}' is empty in the {counted(len(stage.new), 'new row')}, "
            "which were made while it was "
            "carried. To fill it, make it a feature, or move this step up."
        )
    others = [position for position, other in enumerate(stage.category_names) if other != name]

    def widened(_part: Part, block: Block) -> Block:
        if is_category:
            keys = block.categories[:, stage.category_names.index(name)]
        else:
            keys = np.where(block.ids < len(stage.table), block.ids, NONE)
        numbers = np.asfortranarray(np.column_stack([block.numbers, lookup[keys]]))
        return replace(block, numbers=numbers, categories=block.categories[:, others])

    return replace(
        stage.with_blocks(widened),
        number_names=(*stage.number_names, name),
        category_names=tuple(stage.category_names[position] for position in others),
    )


def as_floats(column: SourceColumn, values: pa.Array) -> Floats:
    """Some of a column's values as numbers, whatever its kind."""
    if arrow.is_numeric(values) or pa.types.is_boolean(values.type):
        return arrow.floats(values)
    cells = as_text(values)
    flags = pc.index_in(pc.utf8_lower(cells), pa.array(["false", "true"], arrow.TEXT))
    if flags.null_count == cells.null_count:
        return arrow.floats(flags)
    numbers = parse_numbers(cells, column.decimal)
    if len(numbers.strays) or numbers.unsettled:
        example = numbers.unsettled or cells[numbers.strays[0]].as_py()
        as_number = ", or make its kind 'number', which treats such cells as missing" if numbers.count else ""
        raise Refusal(
            f"Column '{column.name}' holds text such as {quoted([example])}, so it cannot be normalised. "
            f"Leave it out of the step{as_number}."
        )
    return arrow.floats(numbers.values)
