"""Chooses an export's name, format and options from what it is for: to train a model, or to read."""

from dataclasses import dataclass
from pathlib import Path

from ...messages import Refusal
from ...tables.formats import without_extension
from ...tables.writing.file_writer import check_fits
from ..result import Result
from .export import needs_provenance

_PROVENANCE_COLUMNS = 4


@dataclass(frozen=True)
class ExportDefaults:
    ending: str
    provenance: bool = False
    originals: bool = False
    shuffle: bool = False
    one_workbook: bool = False


def looks_like_training_data(result: Result) -> bool:
    return _is_balanced_or_split(result) or result.recipe.model_ready


def defaults_for_training(result: Result) -> ExportDefaults:
    provenance = needs_provenance(result)
    # Unmarked synthetic rows at the end of the file would give away their class by their position.
    shuffle = bool(len(result.last.new)) and not provenance
    return ExportDefaults(_source_ending(result), provenance=provenance, shuffle=shuffle)


def defaults_for_reading(result: Result) -> ExportDefaults:
    """Put a balanced or split table in one workbook. Any other table keeps its format and its columns."""
    if not _is_balanced_or_split(result):
        return ExportDefaults(_source_ending(result))
    return ExportDefaults(
        "xlsx" if _fits_a_workbook(result) else _source_ending(result),
        provenance=bool(len(result.last.new)),
        originals=is_normalised(result),
        one_workbook=True,
    )


def suggested_stem(result: Result) -> str:
    if result.resampled:
        suffix = "balanced"
    elif any(outcome.fitted.inputs for outcome in result.outcomes):
        suffix = "prepared"
    elif is_normalised(result):
        suffix = "normalised"
    else:
        suffix = "export"
    return f"{result.source.stem}-{suffix}"


def path_for_test_rows(path: Path) -> Path:
    stem = without_extension(path)
    return Path(f"{stem}-test{str(path).removeprefix(stem)}")


def is_normalised(result: Result) -> bool:
    return any(column.edits for column in result.last.columns.values())


def _is_balanced_or_split(result: Result) -> bool:
    return result.resampled or bool(len(result.last.test))


def _source_ending(result: Result) -> str:
    """Keep the source's format, so that the export opens in the same program, unless it is too large."""
    return "csv" if result.source.format == "xlsx" and not _fits_a_workbook(result) else result.source.format


def _fits_a_workbook(result: Result) -> bool:
    last = result.last
    originals = sum(bool(column.edits) for column in last.columns.values())
    columns = len(last.columns) + originals + _PROVENANCE_COLUMNS
    try:
        check_fits(Path("table.xlsx"), max(len(last), len(last.test)), columns)
    except Refusal:
        return False
    return True
