"""Turns command-line options into a recipe, a method catalogue and a CSV dialect, and refuses bad ones."""

import shlex
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, get_args

from ..batches.batch import Role
from ..engine.plugins.catalogue import Catalogue
from ..engine.plugins.discovery import discover
from ..engine.preferences import Preferences, plugin_folder
from ..engine.recipes.recipe_file import SavedRecipe
from ..engine.recipes.spec import HoldOut, RecipeSpec, Step
from ..engine.recipes.validation import validated
from ..messages import Message, Refusal, command_line
from ..tables.reading.table_input import TableInput
from ..tables.settings import (
    ALL_SHEETS,
    DateOrder,
    DecimalMark,
    Reading,
    ShownKind,
    Spellings,
    TableSettings,
    separator_character,
)
from ..tables.writing import Dialect
from .arguments import table_options_parser

_MARKS: dict[str, DecimalMark] = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
_READING_FLAGS = sorted(Reading.model_fields.keys() - {"decimal", "code_page"})


def bad_value(flag: str, given: str, advice: Message) -> Refusal:
    return Refusal.of(
        "bad_flag_value", "{name} cannot be '{given}'. {advice}", name=flag, given=given, advice=advice
    )


def catalogue_from(flags: Namespace) -> Catalogue:
    return discover(plugin_folder(), Preferences.load().switched_off_plugins, flags.built_ins_only)


def new_recipe() -> RecipeSpec:
    return RecipeSpec(reading=Reading(code_page=Preferences.load().code_page))


def recipe_from(flags: Namespace, catalogue: Catalogue) -> RecipeSpec:
    """Return a new or saved recipe, with the options' settings applied and their steps appended."""
    recipe = SavedRecipe.read(flags.recipe).recipe if flags.recipe else new_recipe()
    for step in recipe.steps:
        if step.enabled:
            catalogue.entry_for(step)  # This refuses a method that is not installed.
    recipe = with_other_tables(with_table_flags(recipe, flags), flags)
    recipe = _with_steps(recipe, flags, catalogue)
    require_used_tables(recipe, flags, catalogue)
    return _with_given_test_set(_with_split(recipe, flags), flags)


def with_table_flags(recipe: RecipeSpec, flags: Namespace) -> RecipeSpec:
    for change in (_with_reading, _with_column_choices, _with_roles, _with_changed_values):
        recipe = change(recipe, flags)
    return recipe


def _with_reading(recipe: RecipeSpec, flags: Namespace) -> RecipeSpec:
    reading = {name: getattr(flags, name) for name in _READING_FLAGS}
    reading = {name: value for name, value in reading.items() if value is not None and value is not False}
    if getattr(flags, "all_sheets", False):
        if flags.sheet is not None:
            template = Message("--sheet and --all-sheets cannot be used together. Use only one of them.")
            raise Refusal.of("flags_conflict", template)
        reading["sheet"] = ALL_SHEETS
    for given in flags.decimal:
        column, _, mark = given.rpartition("=")
        if column:
            recipe = recipe.with_checked_scale(column, decimal=_mark(mark))
        else:
            recipe = recipe.but(found={name: found.but(span=None) for name, found in recipe.found.items()})
            reading["decimal"] = _mark(mark)
    return recipe.but(reading=validated(Reading, dict(recipe.reading) | reading, prefix="--"))


def _with_column_choices(recipe: RecipeSpec, flags: Namespace) -> RecipeSpec:
    for column, kind in _pairs("--kind", flags.kind, get_args(ShownKind)):
        recipe = recipe.with_column(column, kind=kind, order=())
    for column, *labels in flags.labels_in_order:
        recipe = recipe.with_column(column, kind="ordinal", order=labels)
    for column, order in _pairs("--dates", flags.dates, get_args(DateOrder)):
        recipe = recipe.with_column(column, dates=order)
    for column, spellings in _pairs("--spellings", flags.spellings, get_args(Spellings)):
        recipe = recipe.with_column(column, spellings=spellings)
    for column, answer in _pairs("--percent", flags.percent, ("yes", "no")):
        recipe = recipe.with_checked_scale(column, percent=answer == "yes")
    for kind in flags.allow:
        recipe = recipe.allowing(kind)
    return recipe


def _with_roles(recipe: RecipeSpec, flags: Namespace) -> RecipeSpec:
    roles = list(_pairs("--role", flags.role, get_args(Role)))
    targets = {column for column, role in roles if role == "target"} | {flags.target} - {None}
    if len(targets) + flags.no_target > 1:
        raise Refusal.of(
            "flags_conflict",
            "A table can have only one target. "
            "Use only one of --target, --role COLUMN=target and --no-target.",
        )
    roles += [(target, "target") for target in targets]
    for column, role in roles:
        recipe = recipe.with_role(column, role)
    return recipe.but(target=None, guess_target=False) if flags.no_target else recipe


def _with_changed_values(recipe: RecipeSpec, flags: Namespace) -> RecipeSpec:
    for column, label, into in flags.merge:
        recipe = recipe.with_column(column, merges={**recipe.choice(column).merges, label: into})
    for pair in flags.missing:
        if (at := pair.find("=", 1)) < 0:
            raise bad_value("--missing", pair, Message("Write COLUMN=VALUE, such as insulin=0."))
        recipe = recipe.with_missing(pair[:at], pair[at + 1 :])
    return recipe


def _with_split(recipe: RecipeSpec, flags: Namespace) -> RecipeSpec:
    if (given := flags.test_share) is not None:
        try:
            share = float(given.removesuffix("%")) / (100 if given.endswith("%") else 1)
            recipe = recipe.with_hold_out(share or None)
        except ValueError:
            advice = Message("Use a share between 0 and 1, such as 0.2 or 12.5%.")
            raise bad_value("--test-share", given, advice) from None
    if flags.order_by is not None and flags.in_order:
        raise Refusal.of(
            "flags_conflict",
            "--order-by and --in-order both set the order of the rows. Use only one of them.",
        )
    if flags.order_by is not None or flags.in_order:
        recipe = recipe.with_order(flags.order_by, flags.in_order)
    if flags.group and flags.no_group:
        raise Refusal.of(
            "flags_conflict", "--group and --no-group cannot be used together. Use only one of them."
        )
    return recipe.with_group(flags.group) if flags.group or flags.no_group else recipe


def _with_given_test_set(recipe: RecipeSpec, flags: Namespace) -> RecipeSpec:
    ways = {"--test-share": flags.test_share, "--test-file": flags.test_file, "--test-from": flags.test_from}
    if len(given := [name for name, value in ways.items() if value is not None]) > 1:
        template = Message("{first} and {second} both set the test set. Use only one of them.")
        raise Refusal.of("flags_conflict", template, first=given[0], second=given[1])
    if flags.test_file:
        return recipe.but(hold_out=HoldOut(from_file=True), hold_out_chosen=True)
    if flags.test_from is None:
        return recipe
    try:
        return recipe.but(hold_out=HoldOut(start=date.fromisoformat(flags.test_from)), hold_out_chosen=True)
    except ValueError:
        advice = Message("Write the year, month and day, such as 2024-11-01.")
        raise bad_value("--test-from", flags.test_from, advice) from None


def main_input(flags: Namespace) -> TableInput:
    return TableInput(
        flags.file, more=tuple(getattr(flags, "more", ())), test_file=getattr(flags, "test_file", None)
    )


def other_inputs(flags: Namespace) -> dict[str, TableInput]:
    paths = defaultdict(list)
    for name, path, _ in _named_files(flags):
        paths[name].append(path)
    return {name: TableInput(first, more=tuple(more)) for name, (first, *more) in paths.items()}


def input_paths(flags: Namespace) -> list[Path]:
    return [path for given in (main_input(flags), *other_inputs(flags).values()) for path in given.paths]


def with_other_tables(recipe: RecipeSpec, flags: Namespace) -> RecipeSpec:
    """Record each other table's sheet, and its own table options."""
    plain = TableSettings(reading=Reading(code_page=recipe.reading.code_page))
    for name, _, sheet in _named_files(flags):
        settings = recipe.tables.get(name, plain)
        recipe = recipe.with_table(name, settings.with_reading(sheet=sheet) if sheet else settings)
    for pair in flags.table_options:
        name, _, options = pair.partition("=")
        try:
            words = shlex.split(options)
        except ValueError:
            words = []
        if not words or name not in recipe.tables:
            advice = Message(
                "Write the name of a table, = and its options, such as 'tickets=--decimal comma'."
            )
            raise bad_value("--table-options", pair, advice)
        own = with_table_flags(
            RecipeSpec(**dict(recipe.tables[name])), table_options_parser().parse_args(words)
        )
        recipe = recipe.with_table(name, own.table_settings())
    return recipe


def require_used_tables(recipe: RecipeSpec, flags: Namespace, catalogue: Catalogue) -> None:
    """Refuse a --table that no step names. If its name were mistyped, a step might run without it."""
    entries = [(entry, step) for step in recipe.steps if (entry := catalogue.find(step))]
    used = list(dict.fromkeys(name for entry, step in entries for name in entry.tables_in(step)))
    if unused := [name for name in other_inputs(flags) if name not in used]:
        template = Message(
            "No step reads the table {name!q}. Give it a name that the steps use: {used!q}."
            if used
            else "No step reads the table {name!q}. Name it in a step, or leave it out."
        )
        flag = "" if used else command_line("--step", "join", f"table={unused[0]}", "key=COLUMN")
        raise Refusal.of("table_unused", template, flag=flag, name=unused[0], used=used)


def answers_from(flags: Namespace) -> dict[str, str]:
    for pair in flags.answer:
        if "=" not in pair:
            raise bad_value("--answer", pair, Message("Write NAME=VALUE, such as before=2024-11-01."))
    return dict(pair.split("=", 1) for pair in flags.answer)


def _named_files(flags: Namespace) -> Iterator[tuple[str, Path, str | None]]:
    """Yield each --table's name, file and sheet. A # starts the sheet, unless the file's own name has it."""
    for pair in getattr(flags, "table", ()):
        name, _, place = pair.partition("=")
        if not (name and place):
            raise bad_value("--table", pair, Message("Write NAME=FILE, such as tickets=tickets.csv."))
        marks = (at for at, character in enumerate(place) if character == "#" and Path(place[:at]).is_file())
        at = None if Path(place).exists() else next(marks, None)
        yield name, Path(place[:at]), None if at is None else place[at + 1 :]


def _with_steps(recipe: RecipeSpec, flags: Namespace, catalogue: Catalogue) -> RecipeSpec:
    steps = (*recipe.steps, *(_step(words, catalogue) for words in flags.step))
    seed = recipe.seed if flags.seed is None else flags.seed
    return validated(RecipeSpec, dict(recipe, steps=steps, seed=seed), prefix="--")


def dialect_from(flags: Namespace) -> Dialect:
    try:
        separator = separator_character(flags.out_separator)
    except ValueError as fault:
        template = Message("--out-separator cannot be '{given}': {why}.")
        raise Refusal.of("bad_flag_value", template, given=flags.out_separator, why=fault.args[0]) from None
    return Dialect(separator, _mark(flags.out_decimal), flags.for_excel, flags.exact_text)


def _step(words: list[str], catalogue: Catalogue) -> Step:
    entry = catalogue.entry(words[0])
    try:
        options, columns = _step_options(words[1:], has_own_seed="seed" in entry.method.model_fields)
        return entry.step(options, tuple(columns) or None)
    except Refusal as refusal:
        message = Message("{step}: {message}", step=entry.title, message=refusal.message)
        raise Refusal.of(refusal.kind, message) from None


def _step_options(words: list[str], has_own_seed: bool) -> tuple[dict[str, str], list[str]]:
    """Return the options among the NAME=VALUE words, and the columns that they pick."""
    options = {}
    columns = []
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise Refusal.of(
                "not_an_option",
                "'{word}' is not an option. "
                "Write options as NAME=VALUE, and put the file name before --step.",
                word=word,
            )
        if name == "column":
            columns.append(value)
        elif name == "seed" and not has_own_seed:
            raise Refusal.of("seed_on_step", "All steps use the same random seed. Set it with --seed N.")
        elif name in options:
            raise Refusal.of(
                "option_repeated", "The option '{name}' is set twice. Remove one of them.", name=name
            )
        else:
            options[name] = value
    return options, columns


def _pairs(flag: str, given: list[str], allowed: tuple[Any, ...]) -> Iterator[tuple[str, Any]]:
    for pair in given:
        column, _, value = pair.rpartition("=")
        if not column or value not in allowed:
            advice = Message("Write COLUMN= and then one of: {choices}.", choices=", ".join(allowed))
            raise bad_value(flag, pair, advice)
        yield column, value


def _mark(given: str) -> DecimalMark:
    if given not in _MARKS:
        raise Refusal.of(
            "bad_flag_value",
            "The decimal separator cannot be '{given}'. Use 'point' or 'comma'.",
            given=given,
        )
    return _MARKS[given]
