"""Writes methods.md from what the built-in plugins declare. Run it after changing a method."""

import json
from itertools import groupby
from pathlib import Path

from balancer_gui.engine.plugins.catalogue import MethodEntry, StepEntry
from balancer_gui.engine.plugins.discovery import discover
from balancer_gui.engine.plugins.options import Option

PAGE = Path(__file__).with_name("methods.md")
OPENING = """\
# Method reference

<!-- Generated from the plugins. To update it, run: python docs/make_method_reference.py -->

This page lists the built-in methods by purpose, and then the models.
A step shows the options marked "main", and folds the others under **More options**.
On the command line, a step is `--step ID NAME=VALUE ...`.
Each choice is listed as the value to type, and then its title in the window.
[Choosing a method](choosing-a-method.md) has the advice and the formulas."""
DIFFERENCES = {
    "borderline_smote": "Borderline-2 chooses a neighbour at random from a border row's k nearest rows of "
    "any class. The paper uses its k nearest rows of the same class, and also its nearest row of another "
    "class.",
    "enn": "By default, a row is kept only if all its neighbours agree, and no row of the smallest class is "
    "removed. Wilson's rule is a majority vote on every row. To use it, set `agree=most classes=all`.",
    "neighbourhood_cleaning": "A row of the smallest class counts as one of its own k neighbours, so fewer "
    "such rows are misclassified than in the paper, which uses three other rows. A class must be more than "
    "`threshold` times the size of the smallest class. The paper requires at least half its size.",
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
    main_options = entry.main_options if isinstance(entry, StepEntry) else ()
    lines += [_row(option, option.name in main_options) for option in entry.options]
    return "\n".join(lines)


def _row(option: Option, is_main: bool) -> str:
    default = option.default if isinstance(option.default, str) else json.dumps(option.default)
    title = f"{option.title} (main)" if is_main else option.title
    return f"| `{option.name}` | {title} | `{default}` | {_allowed(option)} | {option.help} |"


def _allowed(option: Option) -> str:
    choices = zip(option.choices, option.choice_titles, strict=True)
    return "; ".join(f"`{choice}`: {title}" for choice, title in choices) or str(option.allowed)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
