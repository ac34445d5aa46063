"""Writes methods.md from what the built-in plugins declare. Run it after changing a method."""

import json
from itertools import groupby
from pathlib import Path

from balancer_gui.engine.plugins.catalogue import MethodEntry
from balancer_gui.engine.plugins.discovery import discover
from balancer_gui.engine.plugins.options import Option

PAGE = Path(__file__).with_name("methods.md")
OPENING = """\
# Method reference

<!-- Generated from the plugins. To update it, run: python docs/make_method_reference.py -->

The built-in methods, in the order of the Add menu, and then the models.
On the command line, a step is `--step ID NAME=VALUE ...`.
[Choosing a method](choosing-a-method.md) has the advice and the formulas."""
DIFFERENCES = {
    "borderline_smote": "Kind 2 draws a partner evenly from a border row's k nearest rows of any class. The "
    "paper grows from its k nearest rows of the same class, and also from its one nearest row of another.",
    "enn": "By default a row stays only if all its neighbours agree, and the smallest class is never edited. "
    "Wilson's rule is a majority vote on every row: give `agree=most classes=all` for that.",
    "neighbourhood_cleaning": "A row of the smallest class is one of its own k voters, so fewer such rows "
    "count as misclassified than by the paper's three other rows. "
    "A class must be more than `threshold` times "
    "the size of the smallest, where the paper has at least half.",
}
"""Where a method follows imbalanced-learn, and not the paper that it cites."""


def reference() -> str:
    parts = [OPENING]
    catalogue = discover(built_ins_only=True)
    entries = [*catalogue.entries.values(), *catalogue.models.values()]
    for purpose, group in groupby(entries, lambda entry: entry.method.purpose):
        parts += [f"## {purpose.value}", *map(_section, group)]
    return "\n\n".join(parts) + "\n"


def _section(entry: MethodEntry) -> str:
    lines = [
        f"### {entry.title}: `{entry.id}`",
        "",
        entry.summary.english,
        "",
        f"Source: {entry.method.source}.",
        "",
    ]
    lines += [f"- {citation}" for citation in entry.method.citations]
    if entry.id in DIFFERENCES:
        lines += [
            "",
            f"It follows imbalanced-learn where that differs from the paper. {DIFFERENCES[entry.id]}",
        ]
    if entry.options:
        lines += ["", "| Option | In the window | Default | Allowed | Meaning |", "|---|---|---|---|---|"]
    return "\n".join([*lines, *map(_row, entry.options)])


def _row(option: Option) -> str:
    default = option.default if isinstance(option.default, str) else json.dumps(option.default)
    return f"| `{option.name}` | {option.title} | `{default}` | {option.allowed} | {option.help} |"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
