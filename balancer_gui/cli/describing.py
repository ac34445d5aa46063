"""Gives the descriptive statistics as text, as JSON, or as a table with one line for each set of figures."""

import math
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ..batches.batch import Kind
from ..messages import Message, english
from ..numerics import arrow
from ..numerics.summary import Summary
from ..tables.writing import Output
from ..view_data.descriptives import (
    ALL_CLASSES,
    CATEGORIES_NOTE,
    NUMBERS_NOTE,
    CategoryFigures,
    Descriptives,
    NumberFigures,
)
from .terminal import print_paragraph, print_table

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("column", "label", "moment", "origin", "class", "category"), "category"),
    **dict.fromkeys(("n", "missing"), "integer"),
    **dict.fromkeys(("percent", *Summary._fields[2:]), "number"),
}
_TYPES = {"category": arrow.TEXT, "integer": pa.int64(), "number": pa.float64()}


def print_descriptives(found: Descriptives) -> None:
    for rows, note in ((found.number_table(), NUMBERS_NOTE), (found.category_table(), CATEGORIES_NOTE)):
        if rows:
            print_table(rows)
            print_paragraph(Message.join([*found.notes, note]))
            print()


def descriptives_json(found: Descriptives) -> dict[str, list[dict[str, Any]]]:
    return {"numbers": list(_number_records(found)), "categories": list(_category_records(found))}


def descriptives_output(found: Descriptives) -> Output:
    schema = pa.schema({name: _TYPES[kind] for name, kind in _KINDS.items()})
    table = pa.Table.from_pylist([*_number_records(found), *_category_records(found)], schema)
    return Output(table, _KINDS, sheet="Descriptive statistics")


def _number_records(found: Descriptives) -> Iterator[dict[str, Any]]:
    for figures in found.numbers:
        for subject, summary in zip(_subjects(figures), figures.summaries, strict=True):
            yield subject | {
                name: value if math.isfinite(value) else None for name, value in summary._asdict().items()
            }


def _category_records(found: Descriptives) -> Iterator[dict[str, Any]]:
    for figures in found.categories:
        for subject, (*counts, missing) in zip(_subjects(figures), figures.counts, strict=True):
            total = sum(counts)
            for label, count in zip(figures.labels, counts, strict=True):
                percent = 100 * count / total if total else None
                yield subject | {
                    "category": english(label),
                    "n": count,
                    "missing": missing,
                    "percent": percent,
                }


def _subjects(figures: NumberFigures | CategoryFigures) -> Iterator[dict[str, Any]]:
    """Say which rows each set of figures is for. All classes together have no class."""
    subset = figures.subset
    for name, _ in subset.classes:
        yield {
            "column": figures.column.name,
            "label": figures.column.label or None,
            "moment": subset.moment,
            "origin": subset.origin,
            "class": None if name is ALL_CLASSES or subset.stage.classes is None else english(name),
        }
