"""What each command does. A command's docstring is its help."""

import json
from argparse import Namespace
from dataclasses import asdict

from ..api.phrases import counted
from ..engine.deliver import Delivery, Extras, check_delivery, deliver, delivery_notes
from ..engine.runner import Job
from ..tables.reading import read_file
from ..tables.table import TableMaker
from .from_flags import catalogue_from, dialect_from, new_recipe, with_step_flags, with_table_flags
from .terminal import print_json, print_table, progress_bar, tell, tell_notes


def methods(flags: Namespace) -> None:
    """List the installed methods and their options."""
    catalogue = catalogue_from(flags)
    tell_notes(catalogue.notes)
    if flags.json:
        print_json(
            [
                {"id": e.id, "kind": e.kind, "title": e.title, "plugin": e.plugin, "summary": e.summary}
                | {"options": {option.name: asdict(option) for option in e.options}}
                for e in catalogue.entries.values()
            ]
        )
        return
    for entry in catalogue.entries.values():
        print(f"{entry.id}: {entry.title} ({entry.kind}, from {entry.plugin})\n  {entry.summary}")
        defaults = [o.default if isinstance(o.default, str) else json.dumps(o.default) for o in entry.options]
        print_table(
            [
                ("", f"{o.name}={default}", o.allowed)
                for o, default in zip(entry.options, defaults, strict=True)
            ]
        )
        print()


def inspect(flags: Namespace) -> None:
    """Show how a table is read: its columns, classes and notes."""
    recipe = with_table_flags(new_recipe(), flags)
    with progress_bar() as progress:
        sheet = read_file(flags.file, recipe.reading, progress.part(0, 0.7, "Reading"))
        table = TableMaker(sheet).make(recipe, progress=progress.part(0.7, 1, "Reading columns"))
    columns = [
        {"name": name, "kind": column.kind, "role": table.roles[name], "missing": column.missing}
        for name, column in table.columns.items()
    ]
    levels = table.target.levels if table.target else None
    classes = {} if levels is None else dict(zip(levels.names, levels.counts.tolist(), strict=True))
    if flags.json:
        notes = [note.with_flags() for note in table.notes]
        print_json({"rows": len(table), "columns": columns, "classes": classes, "notes": notes})
        return
    print(f"{counted(len(table), 'row')}, {counted(len(columns), 'column')}\n")
    print_table([list(columns[0]), *(list(column.values()) for column in columns)])
    if classes:
        print()
        print_table([("class", "rows"), *((name, f"{count:,}") for name, count in classes.items())])
    tell_notes(table.notes)


def run(flags: Namespace) -> None:
    """Run steps on a table and write the result. With no steps, convert the file."""
    catalogue = catalogue_from(flags)
    recipe = with_step_flags(with_table_flags(new_recipe(), flags), flags, catalogue)
    delivery = Delivery(flags.output, dialect_from(flags), Extras(flags.provenance, flags.keep_originals))
    check_delivery(delivery, flags.file)
    with progress_bar() as progress:
        sheet = read_file(flags.file, recipe.reading, progress.part(0, 0.25, "Reading"))
        result = Job(sheet, catalogue, budget=0).run(recipe, progress.part(0.25, 0.65))
        notes = deliver(result, delivery, progress.part(0.65, 1, "Writing"))
    tell_notes([*catalogue.notes, *result.notes, *notes, *delivery_notes(result)])
    tell(delivery.summary(result))
