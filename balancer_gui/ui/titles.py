"""Gives the titles that the window shows for identifiers, such as a column's kind or a separator."""

from ..batches.batch import Role
from ..messages import Message

TAB_TITLES = (
    Message("Scatter"),
    Message("Overview"),
    Message("Distributions"),
    Message("Table"),
    Message("Checks"),
    Message("Did it help?"),
)
KIND_TITLES = {
    "number": Message("Number"),
    "integer": Message("Integer"),
    "category": Message("Category"),
    "ordinal": Message("Ordinal"),
    "text": Message("Text"),
    "date": Message("Date"),
}
ROLE_TITLES: dict[Role, Message] = {
    "feature": Message("Feature"),
    "target": Message("Target"),
    "carried": Message("Carried"),
}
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
    "\t": Message("Tab"),
    "|": Message("Bar"),
    " ": Message("Space"),
}
