"""For a step that failed because of where it stands: what became of its column, and the ways out."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

from ..api.formula import Formula
from ..messages import Note, Remedy, UnknownColumns, in_quotes
from .plugins.catalogue import Catalogue
from .plugins.options import Option
from .recipes.spec import RecipeSpec, Step
from .result import Outcome
from .stages.editing import ClassesFixed

_FATES = {
    "renamed": "Column {columns} is called {name!q} since step {number}.",
    "gone": "Column {columns} is gone: step {number}, {title}, took it away.",
    "later": "Column {columns} does not exist yet: step {number}, {title}, makes it.",
}


def with_remedies(
    outcomes: Sequence[Outcome], steps: Sequence[Step], head: int, catalogue: Catalogue
) -> tuple[Outcome, ...]:
    remedied = list(outcomes)
    for at, outcome in enumerate(outcomes):
        if isinstance(outcome.refusal, ClassesFixed):
            move = Remedy("Move it up", partial(RecipeSpec.with_step_moved, at=at, to=head))
            remedied[at] = replace(outcome, notes=(replace(outcome.notes[0], remedies=(move,)),))
        elif isinstance(outcome.refusal, UnknownColumns) and outcome.refusal.names:
            options = catalogue.entry_for(steps[at]).options
            note = _about_columns(outcome.refusal.names, outcomes, at, steps[at], options)
            remedied[at] = replace(outcome, notes=(note,))
        elif any(note.kind == "empty_in_new_rows" for note in outcome.notes):
            first = next(position for position, earlier in enumerate(outcomes) if len(earlier.after.new))
            move = Remedy("Move it up", partial(RecipeSpec.with_step_moved, at=at, to=first))
            notes = [
                replace(note, remedies=(move,)) if note.kind == "empty_in_new_rows" else note
                for note in outcome.notes
            ]
            remedied[at] = replace(outcome, notes=tuple(notes))
    return tuple(remedied)


def _about_columns(
    absent: Sequence[str], outcomes: Sequence[Outcome], at: int, step: Step, options: Sequence[Option]
) -> Note:
    name, note, remedies = absent[0], outcomes[at].notes[0], []
    fate, where, other = _fate_of(name, outcomes, at)
    if other:
        changed = _with_name(step, options, name, other)
        remedies.append(Remedy(f"Use {in_quotes(other)}", partial(_replaced, at=at, step=changed)))
    elif fate:
        label = f"Move it {'before' if fate == 'gone' else 'after'} step {where + 1}"
        remedies.append(Remedy(label, partial(RecipeSpec.with_step_moved, at=at, to=where)))
    if rest := [picked for picked in step.columns or () if picked not in absent]:
        if len(rest) < len(step.columns or ()):
            label = "Leave it out" if len(absent) == 1 else f"Leave out all {len(absent):,}"
            remedies.insert(
                bool(other), Remedy(label, partial(_replaced, at=at, step=step.but(columns=rest)))
            )
    else:
        remedies.append(Remedy("Remove the step", partial(RecipeSpec.without_step, at=at)))
    if not fate:
        return replace(note, columns=tuple(absent), remedies=tuple(remedies))
    advice = "Use that name." if other else "Take it out of this step, or change the order of the steps."
    told = Note.of(
        note.kind,
        f"{_FATES[fate]} {advice}",
        "error",
        columns=[name],
        remedies=remedies,
        name=other,
        number=where + 1,
        title=outcomes[where].title,
    )
    return replace(told, step=note.step)


def _fate_of(name: str, outcomes: Sequence[Outcome], at: int) -> tuple[str, int, str]:
    """A key of `_FATES` or nothing, the step that it is about, and the name that is most likely meant."""
    present = outcomes[at].before.columns
    for where in reversed(range(at)):
        if was := outcomes[where].before.columns.get(name):
            other = next((one.name for one in present.values() if one.untouched is was.untouched), "")
            return "renamed" if other else "gone", where, other
    for where in range(at + 1, len(outcomes)):
        if name in outcomes[where].after.columns:
            return "later", where, ""
    by_case = {one.casefold(): one for one in present}
    return "", at, next((by_case[match] for match in get_close_matches(name.casefold(), by_case, n=1)), "")


def _with_name(step: Step, options: Sequence[Option], old: str, new: str) -> Step:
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
    return step.but(options=values, columns=renamed(step.columns))


def _replaced(recipe: RecipeSpec, at: int, step: Step) -> RecipeSpec:
    return recipe.without_step(at).with_step(step, at)
