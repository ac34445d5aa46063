"""Rewrites column names without the characters that LightGBM and XGBoost refuse, and keeps them distinct."""

import re
from collections.abc import Sequence

_REFUSED = re.compile(r"""[\[\]{}<,:"\x00-\x1f]""")
_REFUSED_RUN = re.compile(rf"[ _]*(?:{_REFUSED.pattern}[ _]*)+")


def plain_names(names: Sequence[str]) -> list[str]:
    """Return distinct names without the refused characters. A name that is acceptable is kept.

    LightGBM reads a space as an underscore, so two names that differ only in that count as the same.
    """
    kept: dict[str, int] = {}
    for position, name in enumerate(names):
        if not _REFUSED.search(name):
            kept.setdefault(name.replace(" ", "_"), position)
    plain = []
    taken = set(kept)
    for position, name in enumerate(names):
        if kept.get(name.replace(" ", "_")) != position:
            stem = _without_refused_characters(name)
            name = stem
            number = 1
            while name.replace(" ", "_") in taken:
                number += 1
                name = f"{stem}_{number}"
            taken.add(name.replace(" ", "_"))
        plain.append(name)
    return plain


def _without_refused_characters(name: str) -> str:
    name = re.sub(r"_?<(=?) ?", lambda sign: "_up_to_" if sign[1] else "_under_", name)
    return _REFUSED_RUN.sub("_", name).strip("_") or "column"
