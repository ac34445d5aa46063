"""Combines what the pieces of a stack say about one column: its value labels, missing codes and formats."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ....api.file_format import NO_METADATA, ColumnMetadata
from ....messages import Message, Note
from ....numerics import arrow
from ...columns.codebook import declared_missing, decode
from ...columns.numbers import Numbers
from ...sheet import Cells
from .decimal_marks import Part


def with_one_codebook(name: str, parts: list[Part], notes: list[Note]) -> list[Part]:
    """Keep the codes if they mean the same in every piece. Otherwise replace them by their meanings."""
    if not any(_has_codes(part.cells.metadata) for part in parts):
        return parts
    shared = combined_metadata([part.cells.metadata for part in parts])
    coded = [part.cells for part in parts if _has_codes(part.cells.metadata)]
    are_numbers = all(arrow.is_numeric(cells.values) for cells in coded)
    as_codes = list(map(_with_numbers, parts)) if are_numbers else parts
    filled = [part for part in as_codes if not part.is_empty]
    if not all(_holds_codes(part.cells, shared, are_numbers) for part in filled):
        return list(map(_decoded, parts))
    if differing := [part.piece for part in filled if _means_otherwise(part.cells, shared)]:
        template = Message(
            "The value labels or missing codes of column {columns} in {pieces!q} differ from those in "
            "other files. Each file is read by its own, so check that the values match."
        )
        notes.append(Note.of("codes_differ", template, "warning", columns=[name], pieces=differing))
        return list(map(_decoded, parts))
    return as_codes


def combined_metadata(every: Sequence[ColumnMetadata]) -> ColumnMetadata:
    """Where the pieces disagree, the first one counts."""
    if not (given := [metadata for metadata in every if metadata is not NO_METADATA]):
        return NO_METADATA
    return ColumnMetadata(
        label=next((one.label for one in given if one.label), ""),
        value_labels={code: label for one in reversed(given) for code, label in one.value_labels.items()},
        missing_values=tuple(dict.fromkeys(code for one in given for code in one.missing_values)),
        missing_ranges=tuple(dict.fromkeys(span for one in given for span in one.missing_ranges)),
        categories=_combined_categories(given),
        ordered=any(one.ordered for one in given),
        role=next((one.role for one in given if one.role), None),
        number_format=next((one.number_format for one in given if one.number_format), ""),
        extra=given[0].extra if all(one.extra == given[0].extra for one in every) else {},
        hidden=all(one.hidden for one in every),
        is_weight=any(one.is_weight for one in given),
        measure=next((one.measure for one in given if one.measure), None),
    )


def _combined_categories(given: list[ColumnMetadata]) -> tuple[int | float | str, ...]:
    """The longest ranking comes first, since a month may lack one of the grades."""
    ranked = sorted((one for one in given if one.ordered), key=lambda one: -len(one.categories))
    return tuple(dict.fromkeys(label for one in (*ranked, *given) for label in one.categories))


def _has_codes(metadata: ColumnMetadata) -> bool:
    return bool(metadata.value_labels or metadata.missing_values or metadata.missing_ranges)


def _with_numbers(part: Part) -> Part:
    """Read a text file's bare codes as numbers, since only those have labels."""
    numbers = part.numbers
    if numbers is None or len(numbers.unparsed) or numbers.ambiguous_cell or numbers.unit:
        return part
    return Part(part.piece, Cells(numbers.values, metadata=part.cells.metadata), Numbers(numbers.values))


def _holds_codes(cells: Cells, shared: ColumnMetadata, are_numbers: bool) -> bool:
    if are_numbers or not arrow.is_text(cells.values):
        return are_numbers and arrow.is_numeric(cells.values)
    labels = pa.array(set(shared.value_labels.values()) - shared.value_labels.keys(), arrow.TEXT)
    return not pc.any(pc.is_in(cells.values, labels)).as_py()


def _means_otherwise(cells: Cells, shared: ColumnMetadata) -> bool:
    """Tell whether the shared codebook would change a cell's meaning. Bare codes take the others' labels."""
    own = cells.metadata
    if any(shared.value_labels[code] != label for code, label in own.value_labels.items()):
        return True
    if shared.value_labels and not _has_codes(own):
        return False
    return bool((declared_missing(cells.values, shared) & ~declared_missing(cells.values, own)).any())


def _decoded(part: Part) -> Part:
    cells = part.cells
    if not _has_codes(cells.metadata):
        return part
    values, codebook = decode(cells.values, cells.metadata, None, None, keep_non_answers=False)
    metadata = replace(codebook.metadata, value_labels={}, missing_values=(), missing_ranges=(), extra={})
    declared = "category" if codebook.codes else cells.declared
    cells = replace(cells, values=values, metadata=metadata, declared=declared)
    return Part(part.piece, cells, Numbers(values) if arrow.is_numeric(values) else None)
