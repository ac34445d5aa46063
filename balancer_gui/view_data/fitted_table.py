"""Lays out what a step learned, such as each column's mean, as a table for the window and the report."""

from itertools import islice
from typing import Any, Literal, get_origin

from ..api.fitted_estimator import FittedEstimator
from ..api.method import State
from ..api.normaliser import ByColumn, ByColumnAndGroup
from ..engine.plugins.options import field_title
from ..engine.steps.contract import Fitted
from ..messages import Message, Text, shortened
from ..messages.number_format import current_number_format


def fitted_table(fitted: Fitted, most: int) -> list[list[Text]]:
    """Return a header and up to `most` rows, or nothing if the step learns nothing."""
    state = fitted.state
    learned = getattr(state, "columns", None)
    rows: list[list[Text]] = []
    if not (isinstance(learned, dict) and all(isinstance(value, State) for value in learned.values())):
        pairs = _shown_fields(state).items() if isinstance(state, FittedEstimator) else state
        rows = [[field_title(name), _brief(value)] for name, value in pairs]
        return [[Message("Name"), Message("Value")], *rows[:most]] if rows else []
    names = next((list(_shown_fields(value)) for value in learned.values()), ["learned"])
    constant = state.constant if isinstance(state, ByColumn) else {}
    for column in fitted.columns[:most]:
        if column in learned:
            rows.append([column, *(_brief(_shown_fields(learned[column]).get(name)) for name in names)])
        else:
            why = Message(
                "Always {value:.6r}" if column in constant else "No values", value=constant.get(column)
            )
            rows.append([column, why, *[""] * (len(names) - 1)])
    if isinstance(state, ByColumnAndGroup):
        by_group = ((group, *pair) for group, own in state.groups.items() for pair in own.items())
        for group, column, own in islice(by_group, most - len(rows)):
            title = Message("{column}, in group {group!q}", column=column, group=group)
            rows.append([title, *(_brief(_shown_fields(own).get(name)) for name in names)])
    if len(fitted.columns) > most:
        rows.append(
            [
                Message("and {count:# more column|# more columns}", count=len(fitted.columns) - most),
                *[""] * len(names),
            ]
        )
    titles = map(field_title, names) if learned else [Message("Learned value")]
    return [[Message("Column"), *titles], *rows] if names else []


def _shown_fields(state: State) -> dict[str, Any]:
    if isinstance(state, FittedEstimator):
        attributes = state.attributes.items()
        return {name.strip("_"): value for name, value in attributes if name != "n_features_in_"}
    return {
        name: Message(str(value)) if get_origin(field.annotation) is Literal else value
        for (name, value), field in zip(state, type(state).model_fields.values(), strict=True)
        if field.repr
    }


def _list_separator() -> str:
    """Commas cannot separate numbers that have a decimal comma."""
    number_format = current_number_format()
    return "; " if number_format and number_format.decimal == "," else ", "


def _brief(value: Any) -> Text:
    if isinstance(value, Message):
        return value
    if isinstance(value, State):
        return Message("({values})", values=_brief(list(_shown_fields(value).values())))
    if isinstance(value, dict):
        if isinstance(cells := value.get("array"), list):
            return _brief(cells)
        value = [Message("{name}: {value}", name=name, value=_brief(item)) for name, item in value.items()]
    if isinstance(value, list | tuple):
        if len(value) > 4:
            template = Message("{first} … {last} ({count:# value|# values})")
            return Message(template, first=_brief(value[0]), last=_brief(value[-1]), count=len(value))
        return Message.join(map(_brief, value), _list_separator()) or Message("no value")
    if value is None:
        return Message("no value")
    return Message("{number:.7r}", number=value) if isinstance(value, float) else shortened(str(value))
