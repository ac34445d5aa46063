"""Lists the translatable titles of the tabs, column kinds and roles, date parts, separators and sheets."""

from collections.abc import Sequence
from typing import get_args

from ..batches.batch import Role
from ..messages import Message, Text
from ..tables.settings import ALL_SHEETS, KIND_NAMES, ROLE_NAMES

TAB_TITLES = (Message("Plot"), Message("Columns"), Message("Table"), Message("Model"))
KIND_TITLES = {kind: Message("{name!u}", name=name) for kind, name in KIND_NAMES.items()}
ROLE_TITLES = {role: Message("{name!u}", name=ROLE_NAMES[role]) for role in get_args(Role)}
DATE_PART_TITLES = {
    "Year": Message("Year"),
    "Month": Message("Month"),
    "Day": Message("Day"),
    "Weekday": Message("Weekday"),
    "Hour": Message("Hour"),
}
SEPARATOR_TITLES = {
    ",": Message("Comma"),
    ";": Message("Semicolon"),
    "\t": Message("Tab character"),
    "|": Message("Vertical bar"),
    " ": Message("Space"),
}


def sheet_choices(sheets: Sequence[str]) -> list[tuple[Text, str]]:
    stacked = [(Message("All sheets, stacked"), ALL_SHEETS)] if len(sheets) > 1 else []
    return [*((name, name) for name in sheets), *stacked]
