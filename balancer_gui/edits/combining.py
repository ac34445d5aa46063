"""Plans a step that adds columns from another table or from earlier rows, and tries it out.

It guesses the key and the dates, and lists the columns or summaries that the analyst can tick.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..batches.batch import NUMERIC_KINDS
from ..engine.other_tables import OtherTable
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import RecipeSpec, Step
from ..engine.result import Outcome, Result
from ..engine.runner import Runner
from ..engine.stages.preparer_input import column_in
from ..engine.stages.schema import StageColumn
from ..engine.stages.shown_cells import shown_cells
from ..engine.stages.stage import Stage
from ..engine.step_remedies import notes_with_remedies
from ..messages import Message, Note, Text
from ..numerics import arrow
from ..numerics.cell_text import as_text
from ..numerics.progress import Progress

COMBINING_METHODS = ("join", "summarise", "history")

_MOST_KEY_COLUMNS = 40
_SAMPLED_KEYS = 500
_FEWEST_KEYS = 5
_SHOWN_ROWS = 8
_MOST_MEANS = 3
_SUMMARY_TITLES = {
    "count": Message("Number of rows"),
    "days_since": Message("Days since the latest row"),
    "mean": Message("Mean of {name}"),
    "sum": Message("Sum of {name}"),
    "min": Message("Minimum of {name}"),
    "max": Message("Maximum of {name}"),
    "distinct": Message("Number of different values of {name}"),
    "latest": Message("Latest value of {name}"),
}


@dataclass(frozen=True)
class CombiningStart:
    """This says what the analyst has already chosen. The rest is guessed."""

    method: str | None = None
    sheet: str = ""
    step: int | None = None
    """The step at this position is to be changed."""


@dataclass(frozen=True)
class KeyGuess:
    own: str
    other: str
    is_sure: bool
    """The values match, and the columns have one name or hold IDs, so that this is no coincidence."""


@dataclass(frozen=True)
class Trial:
    rows: list[list[Text]]
    """These are the header and the first rows of the key and the new columns. A failed step has none."""
    notes: list[Note]
    """Their remedies edit the recipe that was tried."""


def position_for_combining(result: Result) -> int:
    """Return the end of the head, but before any step that drops columns, since a key may be among them."""
    head = result.outcomes[: result.head]
    dropping = (
        at for at, step in enumerate(result.recipe.steps[: len(head)]) if step.method == "drop_columns"
    )
    return next(dropping, len(head))


def table_name(title: str, taken: Collection[str]) -> str:
    """Return a name for a file or a sheet, without its date, since it also starts the new columns' names."""
    words = [word for word in re.findall(r"[^\W_]+", title.replace("İ", "i").lower()) if not word.isdigit()]
    name = "_".join(words[:3]) or "other"
    numbered = (f"{name}{number}" for number in range(2, len(taken) + 3))
    return name if name not in taken else next(other for other in numbered if other not in taken)


def date_columns(stage: Stage) -> list[str]:
    return [name for name, column in stage.columns.items() if column.kind == "date"]


def guess_key(own: Stage, other: Stage, progress: Progress) -> KeyGuess | None:
    """Return the pair of columns that most likely links the two tables."""
    samples = {column.name: _key_texts(column, _SAMPLED_KEYS) for column in _key_columns(other)}
    wanted = pa.chunked_array(samples.values(), arrow.TEXT).combine_chunks()
    sampled = {name: set(texts.to_pylist()) for name, texts in samples.items()}
    ranked = []
    for column in _key_columns(own):
        progress(0)
        texts = _key_texts(column)
        found = set(texts.filter(pc.is_in(texts, wanted)).to_pylist())
        for name, keys in sampled.items():
            theirs = other.columns[name]
            share = len(keys & found) / max(min(len(keys), len(texts)), 1)
            same_name = _plain_name(column.name) == _plain_name(name)
            identifies = len(keys) >= _FEWEST_KEYS and (is_unique(own, column.name) or is_unique(other, name))
            has_ids = "carried" in (column.role, theirs.role)
            is_sure = share >= 0.1 and identifies and (same_name or (has_ids and not column.holds_numbers))
            if same_name or share >= 0.3:
                rank = (is_sure, same_name and share > 0, has_ids, identifies, share, len(keys))
                ranked.append((rank, KeyGuess(column.name, name, is_sure)))
    return max(ranked, key=lambda entry: entry[0])[1] if ranked else None


def guess_own_key(stage: Stage) -> str | None:
    """Return the column that most likely says whose rows they are, such as a card's number."""
    repeated = [column for column in _key_columns(stage) if not is_unique(stage, column.name)]
    best = max(
        repeated,
        key=lambda column: (not column.holds_numbers or column.role == "carried", len(column.levels)),
        default=None,
    )
    return best.name if best else None


def is_unique(stage: Stage, name: str) -> bool:
    cells = stage.columns[name].base
    return len(cells.levels) == len(cells.values) - cells.missing


def summary_choices(stage: Stage, key: Collection[str], is_dated: bool) -> dict[str, Message]:
    """Return the title of each summary that the rows of this table allow."""
    names = ["count", *(["days_since"] if is_dated else [])]
    for column in _summarised_columns(stage, key):
        if column.role == "carried" and column.kind != "number" and is_unique(stage, column.name):
            continue  # The count of rows says all that there is to say about an ID.
        kinds = ["mean", "sum", "min", "max"] if column.kind in NUMERIC_KINDS else ["distinct"]
        names += [f"{kind}:{column.name}" for kind in kinds + ["latest"] * is_dated]
    return {name: summary_title(name) for name in names}


def summary_title(summary: str) -> Message:
    kind, _, name = summary.partition(":")
    return (
        Message(_SUMMARY_TITLES[kind], name=name)
        if kind in _SUMMARY_TITLES
        else Message("{name}", name=summary)
    )


def usual_summaries(choices: Collection[str]) -> list[str]:
    means = [name for name in choices if name.startswith("mean:")][:_MOST_MEANS]
    return [name for name in choices if name in ("count", "days_since", *means)]


def try_step(
    recipe: RecipeSpec, stage: Stage, other: OtherTable | None, catalogue: Catalogue, progress: Progress
) -> Trial:
    """Run the recipe's one step on this stage."""
    stage = replace(stage, tables={other.name: other} if other else {})
    outcomes = Runner(catalogue, 0).run(stage, recipe.steps, recipe.seed, progress)
    notes = list(notes_with_remedies(outcomes, 0, recipe.steps[0], 1, catalogue))
    return Trial([] if outcomes[0].refusal else _first_rows(outcomes[0], recipe.steps[0]), notes)


def _first_rows(outcome: Outcome, step: Step) -> list[list[Text]]:
    """Show the last rows of a history, since its first ones have no earlier rows."""
    after = outcome.after
    key: Any = step.options["key"]
    names = [*key, *(name for name in after.columns if name not in outcome.before.columns)][:30]
    start = max(len(after.real) - _SHOWN_ROWS, 0) if step.method == "history" else 0
    rows = after.real.take(np.arange(start, min(start + _SHOWN_ROWS, len(after.real))))
    cells = [
        shown_cells(column_in(after, rows, column.name).cells, column.kind, column.base.date_order)
        for column in (after.columns[name] for name in names)
    ]
    return [names, *map(list, zip(*cells, strict=True))]


def _summarised_columns(stage: Stage, key: Collection[str]) -> Iterator[StageColumn]:
    for column in stage.columns.values():
        if column.name not in (*key, "_file") and column.role != "target" and column.kind != "date":
            yield column


def _key_columns(stage: Stage) -> list[StageColumn]:
    """Return the columns that could be keys, with IDs first."""
    columns = [
        column
        for column in _summarised_columns(stage, ())
        if column.kind != "number" and not pa.types.is_nested(column.base.values.type)
    ]
    return sorted(columns, key=lambda column: column.role != "carried")[:_MOST_KEY_COLUMNS]


def _key_texts(column: StageColumn, most: int | None = None) -> pa.Array:
    """Return the column's different values, evenly sampled, without the ways in which keys often differ."""
    values = column.levels.values
    if most and len(values) > most:
        values = values.take(np.linspace(0, len(values) - 1, most).astype(np.intp))
    return pc.utf8_ltrim(pc.utf8_lower(pc.utf8_trim_whitespace(as_text(values))), "0")


def _plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.replace("İ", "i").replace("ı", "i").lower())
