"""What a step learned, as a table to read."""

from typing import Any

from ..api.method import State
from ..api.normalising.column_normaliser import ByColumn
from ..api.normalising.fitted_estimator import FittedEstimator
from ..engine.steps.contract import Fitted
from ..messages import rounded, shortened


def fitted_table(fitted: Fitted, most: int) -> list[list[str]]:
    """A header and up to `most` rows, or nothing if the step learns nothing."""
    state = fitted.state
    learned = getattr(state, "columns", None)
    if not (isinstance(learned, dict) and all(isinstance(one, State) for one in learned.values())):
        pairs = _shown(state).items() if isinstance(state, FittedEstimator) else state
        rows = [[_title(name), _brief(value)] for name, value in pairs]
        return [["Name", "Value"], *rows[:most]] if rows else []
    names = next((list(_shown(one)) for one in learned.values()), ["learned"])
    constant = state.constant if isinstance(state, ByColumn) else {}
    rows = []
    for column in fitted.columns[:most]:
        if column in learned:
            rows.append([column, *(_brief(_shown(learned[column]).get(name)) for name in names)])
        else:
            why = f"always {rounded(constant[column], 6)}" if column in constant else "empty"
            rows.append([column, why, *[""] * (len(names) - 1)])
    if len(fitted.columns) > most:
        rows.append([f"and {len(fitted.columns) - most:,} more", *[""] * len(names)])
    return [["Column", *map(_title, names)], *rows] if names else []


def _shown(state: State) -> dict[str, Any]:
    if isinstance(state, FittedEstimator):
        return {
            name.strip("_"): value for name, value in state.attributes.items() if name != "n_features_in_"
        }
    return {name: getattr(state, name) for name, field in type(state).model_fields.items() if field.repr}


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _brief(value: Any) -> str:
    if isinstance(value, dict) and isinstance(cells := value.get("array"), list):
        return _brief(cells)
    if isinstance(value, list | tuple):
        ends = f"{_brief(value[0])} … {_brief(value[-1])} ({len(value):,})" if len(value) > 4 else ""
        return ends or ", ".join(map(_brief, value)) or "none"
    if value is None:
        return "none"
    return rounded(value, 7) if isinstance(value, float) else shortened(str(value))
