"""Explains a step's missing column, such as by an earlier rename, and offers to edit, move or remove it.

It also turns the answers to a step's own question into remedies.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

from ..api.formula import Formula
from ..api.question import Answer, Question
from ..messages import Message, Note, Remedy, UnknownColumns, command_line
from .plugins.catalogue import Catalogue
from .plugins.options import Option
from .recipes.spec import RecipeSpec, Step
from .result import Outcome

_EXPLANATIONS = {
    "renamed": Message("Column {columns} was renamed to {name!q} in step {number}. Use the new name."),
    "gone": Message(
        "Column {columns} was removed in step {number} ({title}). "
        "Leave it out of this step, or change the order of the steps."
    ),
    "later": Message(
        "Column {columns} is created later, in step {number} ({title}). "
        "Leave it out of this step, or change the order of the steps."
    ),
}


def notes_with_remedies(
    outcomes: Sequence[Outcome], at: int, step: Step, head: int, catalogue: Catalogue
) -> Iterator[Note]:
    """Yield the notes of the step at this position, each with the remedies that its place allows."""
    refusal = outcomes[at].refusal
    for note in outcomes[at].notes:
        if isinstance(refusal, UnknownColumns) and refusal.names:
            note = _absent_columns_note(refusal.names, outcomes, at, step, catalogue.entry_for(step).options)
        elif isinstance(refusal, Question):
            note = replace(note, remedies=tuple(answer_remedy(answer, at) for answer in refusal.answers))
        elif refusal and refusal.kind in ("classes_fixed", "needs_all_rows"):
            note = _with_move_up(note, at, head)
        elif note.kind == "empty_in_new_rows":
            first = next(position for position, earlier in enumerate(outcomes) if len(earlier.after.new))
            note = _with_move_up(note, at, first)
        yield note


def answer_remedy(answer: Answer, at: int, *, is_saved: bool = False) -> Remedy:
    """Return the remedy for the step at this position. A saved step's options have a flag of their own."""

    def edit(recipe: RecipeSpec) -> RecipeSpec:
        if is_saved:
            return recipe.with_step_answered(at, answer.options)
        if answer.method:
            return recipe.with_step_changed(at, method=answer.method, plugin=None, options=answer.options)
        return recipe.with_step_changed(at, options={**recipe.steps[at].options, **answer.options})

    words = ["--step", answer.method] if answer.method else []
    for name, value in answer.options.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        words += ["--answer"] * is_saved + [f"{name}={text}"]
    return Remedy(answer.label, edit, command_line(*words))


def _with_move_up(note: Note, at: int, to: int) -> Note:
    move = Remedy(Message("Move the step up"), partial(RecipeSpec.with_step_moved, at=at, to=to))
    return replace(note, remedies=(move,))


def _absent_columns_note(
    absent: Sequence[str], outcomes: Sequence[Outcome], at: int, step: Step, options: Sequence[Option]
) -> Note:
    cause, cause_at, likely_name = _trace_column(absent[0], outcomes, at)
    change_step = partial(RecipeSpec.with_step_changed, at=at)
    remedies = []
    if likely_name:
        edit = partial(change_step, **_renamed_fields(step, options, absent[0], likely_name))
        remedies.append(Remedy(Message("Use {name!q}", name=likely_name), edit))
    present = [name for name in step.columns or () if name not in absent]
    if 0 < len(present) < len(step.columns or ()):
        label = Message(
            "Leave out the column" if len(absent) == 1 else "Leave out {count} columns", count=len(absent)
        )
        remedies.append(Remedy(label, partial(change_step, columns=present)))
    if cause and not likely_name:
        label = Message("Move before step {number}" if cause == "gone" else "Move after step {number}")
        edit = partial(RecipeSpec.with_step_moved, at=at, to=cause_at)
        remedies.append(Remedy(Message(label, number=cause_at + 1), edit))
    if not present:
        remedies.append(Remedy(Message("Remove the step"), partial(RecipeSpec.without_step, at=at)))
    note = replace(outcomes[at].notes[0], columns=tuple(absent), remedies=tuple(remedies))
    if not cause:
        return note
    values = {"name": likely_name, "number": cause_at + 1, "title": outcomes[cause_at].title}
    return replace(
        note, template=_EXPLANATIONS[cause], level="error", columns=(absent[0],), values=values, flag=""
    )


def _trace_column(name: str, outcomes: Sequence[Outcome], at: int) -> tuple[str, int, str]:
    """Return a key of `_EXPLANATIONS` or "", the step that is the cause, and the name that may be meant."""
    present = outcomes[at].before.columns
    for earlier in reversed(range(at)):
        if old := outcomes[earlier].before.columns.get(name):
            new_name = next((new.name for new in present.values() if new.base is old.base), "")
            return "renamed" if new_name else "gone", earlier, new_name
    for later in range(at + 1, len(outcomes)):
        if name in outcomes[later].after.columns:
            return "later", later, ""
    by_case = {other.casefold(): other for other in present}
    return "", at, next((by_case[match] for match in get_close_matches(name.casefold(), by_case, n=1)), "")


def _renamed_fields(step: Step, options: Sequence[Option], old: str, new: str) -> dict[str, Any]:
    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {renamed(key): item for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [renamed(item) for item in value]
        return new if value == old else value

    values = dict(step.options)
    for option in options:
        if option.type == "formula" and isinstance(formula := values.get(option.name), str):
            values[option.name] = formula.replace(Formula.column(old), Formula.column(new))
        elif option.names == "columns" and option.name in values:
            values[option.name] = renamed(values[option.name])
    return {"options": values, "columns": renamed(step.columns)}
