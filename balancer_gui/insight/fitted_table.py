"""What a normaliser learned, as a table to read."""

from typing import Any

from ..api.normalising.column_normaliser import ByColumn
from ..api.phrases import rounded, shortened
from ..engine.steps.normalising import Fit


def fitted_table(fit: Fit, most: int) -> list[list[str]]:
    """A header and up to `most` rows, or nothing if the normaliser learns nothing."""
    if not isinstance(fit.state, ByColumn):
        rows = [[_title(name), _brief(value)] for name, value in fit.state]
        return [["Name", "Value"], *rows[:most]] if rows else []
    names, rows = list(fit.method.learns.model_fields), []
    for column in fit.columns[:most]:
        if column in fit.state.columns:
            rows.append([column, *(_brief(value) for _, value in fit.state.columns[column])])
        else:
            why = (
                f"always {rounded(fit.state.constant[column], 6)}"
                if column in fit.state.constant
                else "empty"
            )
            rows.append([column, why, *[""] * (len(names) - 1)])
    more = [[f"and {len(fit.columns) - most:,} more", *[""] * len(names)]] if len(fit.columns) > most else []
    return [["Column", *map(_title, names)], *rows, *more] if names else []


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _brief(value: Any) -> str:
    if isinstance(value, list | tuple):
        ends = f"{_brief(value[0])} … {_brief(value[-1])} ({len(value):,})" if len(value) > 4 else ""
        return ends or ", ".join(map(_brief, value)) or "none"
    return rounded(value, 7) if isinstance(value, float) else shortened(str(value))
