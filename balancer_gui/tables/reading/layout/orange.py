"""Reads the column kinds and roles that Orange's files declare in two extra header rows, or as `cD#name`."""

import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ....api.file_format import ColumnMetadata
from ....batches.batch import Kind, Role
from ....numerics import arrow
from ...sheet import Cells
from .top_rows import is_datum

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous"), "number"),
    **dict.fromkeys(("d", "discrete"), "category"),
    **dict.fromkeys(("s", "string", "text", "basket"), "text"),
    **dict.fromkeys(("t", "time"), "date"),
}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("c", "class"), "target"),
    **dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), "carried"),
}
_MISSING = {"?", "~", ".", "nan", "NA"}
_PREFIXED = re.compile(r"([cmi]?[CDST]|[CDST]?[cmi])#(.+)", re.DOTALL)


@dataclass(frozen=True)
class Declaration:
    kind: Kind | None
    role: Role | None
    labels: tuple[str, ...] = ()
    is_weight: bool = False

    def apply(self, cells: Cells) -> Cells:
        missing = {"?"} if self.kind == "text" else _MISSING - set(self.labels)
        is_missing = arrow.flags(pc.is_in(cells.values, pa.array(missing, arrow.TEXT)))
        values = arrow.with_nulls(cells.values, is_missing)
        stored = cells.stored_numbers
        if self.kind == "number":  # Orange writes a decimal point everywhere.
            stored = arrow.matches(values, r"^-?\d*\.?\d+(?:[eE][+-]?\d{1,2})?$")
        metadata = ColumnMetadata(categories=self.labels, role=self.role, is_weight=self.is_weight)
        return Cells(values, stored, declared=self.kind, metadata=metadata)


def declares_columns(kinds: list[str], flags: list[str], below: list[list[str]]) -> bool:
    """Return whether these two rows are Orange's, and not data that happens to hold the same letters."""
    if not all(word in _ROLES or "=" in word for cell in flags for word in _words(cell)):
        return False
    signs = 0
    for kind, cells in zip(kinds, zip(*below, strict=True), strict=False):
        values = set(cells) - _MISSING - {""}
        if _KINDS.get(kind) == "number" and 2 * sum(map(is_datum, values)) < len(values):
            return False
        if kind and kind not in _KINDS and not values <= set(_words(kind)):
            return False
        if kind in _KINDS or " " in kind:
            signs += -1 if kind in values else bool(values)
    return signs > 0


def parse_declarations(kinds: list[str], flags: list[str]) -> list[Declaration]:
    found = []
    for kind, cell in zip(kinds, flags, strict=True):
        role = next((_ROLES[word] for word in _words(cell) if word in _ROLES), None)
        labels = () if kind in _KINDS else tuple(_words(kind))
        is_weight = not {"w", "weight"}.isdisjoint(_words(cell))
        found.append(Declaration("category" if labels else _KINDS.get(kind), role, labels, is_weight))
    return found


def split_prefixes(names: list[str]) -> tuple[list[str], list[Declaration]]:
    """Split off the prefixes if a kind with a role, or two prefixed names, show that they are Orange's."""
    matches = [_PREFIXED.fullmatch(name) for name in names]
    prefixes = [match[1] if match else "" for match in matches]
    if sum(map(len, prefixes)) < 2:
        return names, []
    kinds = [prefix.strip("cmi").lower() for prefix in prefixes]
    flags = [prefix.strip("CDST") for prefix in prefixes]
    bare_names = [match[2] if match else name for match, name in zip(matches, names, strict=True)]
    return bare_names, parse_declarations(kinds, flags)


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.findall(r"(?:\\ |\S)+", cell)]
