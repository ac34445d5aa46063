"""What each command does. A command's docstring is its help."""

import json
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict
from itertools import combinations

from ..api.errors import Refusal
from ..api.notes import Note
from ..api.phrases import counted
from ..engine.job import Job
from ..engine.output.applying import apply_to_file
from ..engine.output.deliver import Delivery, Extras, check_delivery, deliver, delivery_notes
from ..engine.output.save_recipe import fitted_recipe
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.recipe_file import SavedRecipe
from ..engine.recipes.spec import RecipeSpec
from ..engine.replaying.replay import Replay
from ..engine.result import Result
from ..insight.evaluation import evaluate as evaluating
from ..insight.evaluation.scores import score_table
from ..insight.report import write_report
from ..insight.shortcuts.model_ready import model_ready
from ..numerics.progress import Progress
from ..tables.reading import read_file
from ..tables.writing.whole_file import check_writable, is_same_file
from .from_flags import catalogue_from, dialect_from, new_recipe, recipe_from, with_table_flags
from .terminal import print_json, print_paragraph, print_table, progress_bar, tell, tell_notes


def methods(flags: Namespace) -> None:
    """List the installed methods and their options."""
    catalogue = catalogue_from(flags)
    tell_notes(catalogue.notes)
    if flags.json:
        print_json(
            [
                {"id": e.id, "kind": e.kind.name, "title": e.title, "plugin": e.plugin, "summary": e.summary}
                | {"options": {option.name: asdict(option) for option in e.options}}
                for e in catalogue.entries.values()
            ]
        )
        return
    for entry in catalogue.entries.values():
        print(f"{entry.id}: {entry.title} ({entry.kind.name}, from {entry.plugin})\n  {entry.summary}")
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
    with progress_bar() as progress:
        result = _result(flags, with_table_flags(new_recipe(), flags), Catalogue(()), progress)
    table = result.opened
    columns = [
        {"name": name, "kind": column.kind, "role": column.role, "missing": column.untouched.missing}
        for name, column in table.columns.items()
    ]
    classes = dict(zip(table.class_names, table.counts.tolist(), strict=True))
    if flags.json:
        found = {"rows": len(table), "columns": columns, "classes": classes}
        print_json(found | {"notes": [note.with_flags() for note in result.notes]} | _note_data(result.notes))
        return
    print(f"{counted(len(table), 'row')}, {counted(len(columns), 'column')}\n")
    print_table([list(columns[0]), *(list(column.values()) for column in columns)])
    if classes:
        print()
        print_table([("class", "rows"), *((name, f"{count:,}") for name, count in classes.items())])
    tell_notes(result.notes)


def run(flags: Namespace) -> None:
    """Run steps on a table and write the result. With no steps, convert the file."""
    catalogue = catalogue_from(flags)
    recipe = recipe_from(flags, catalogue)
    extras = Extras(flags.provenance, flags.keep_originals)
    delivery = Delivery(flags.output, dialect_from(flags), extras, flags.test_output, flags.shuffle)
    _check_outputs(flags, recipe, delivery)
    with progress_bar() as progress:
        result = _result(flags, recipe, catalogue, progress.part(0, 0.65))
        notes = deliver(result, delivery, progress.part(0.65, 0.95, "Writing"))
        if flags.report:
            from ..ui.plots.report_pictures import draw_offscreen  # Only a report's pictures need Qt.

            pictures, making = draw_offscreen(result), progress.part(0.95, 1, "Report")
            write_report(flags.report, result, catalogue, pictures, progress=making)
    if flags.save_recipe:
        fitted_recipe(result, catalogue).write(flags.save_recipe)
    tell_notes([*catalogue.notes, *result.notes, *notes, *delivery_notes(result)])
    if flags.model_ready:
        tell("\n".join(["Steps:", *(f"  {n}. {one.sentence}" for n, one in enumerate(result.outcomes, 1))]))
    tell(delivery.summary(result))


def apply(flags: Namespace) -> None:
    """Use a saved recipe's steps on another file, with what they learned. No row is added or removed."""
    catalogue, saved = catalogue_from(flags), SavedRecipe.read(flags.recipe)
    replay = Replay(saved, catalogue, flags.inverse)
    settings = with_table_flags(replay.settings(), flags)
    delivery = Delivery(flags.output, dialect_from(flags), Extras(originals=flags.keep_originals))
    with progress_bar() as progress:
        count, notes = apply_to_file(replay, settings, flags.file, delivery, progress)
    tell_notes([*catalogue.notes, *notes])
    tell(f"Wrote {counted(count, 'row')} to {delivery.path}.")


def evaluate(flags: Namespace) -> None:
    """Cross-validate the steps against no balancing, class weights and a moved threshold."""
    catalogue = catalogue_from(flags)
    score = evaluating.compare_methods if flags.compare else evaluating.evaluate
    with progress_bar() as progress:
        result = _result(flags, recipe_from(flags, catalogue), catalogue, progress.part(0, 0.2))
        evaluation = score(result, catalogue, flags.model, progress.part(0.2, 1, "Evaluating"))
    tell_notes([*catalogue.notes, *result.notes])
    if flags.json:
        print_json(evaluation.to_json() | _note_data([*catalogue.notes, *result.notes, *evaluation.notes]))
        return
    print_table(score_table(evaluation.candidates))
    for paragraph in (
        " ".join([evaluation.method, *(note.text for note in evaluation.notes)]),
        evaluation.verdict,
    ):
        print_paragraph(paragraph)


def _note_data(notes: Iterable[Note]) -> dict[str, object]:
    return {"note_data": [note.to_json() for note in notes]}


def _result(flags: Namespace, recipe: RecipeSpec, catalogue: Catalogue, progress: Progress) -> Result:
    sheet = read_file(flags.file, recipe.reading, progress.part(0, 0.4, "Reading"))
    job = Job(sheet, catalogue, budget=0)
    if not getattr(flags, "model_ready", False):
        return job.run(recipe, progress.part(0.4, 1))
    ready = model_ready(job.run(recipe, progress.part(0.4, 0.65)), catalogue)
    return job.run(ready, progress.part(0.65, 1))


def _check_outputs(flags: Namespace, recipe: RecipeSpec, delivery: Delivery) -> None:
    if recipe.hold_out and not delivery.test_path:
        raise Refusal(
            "The held-out rows need a file: add --test-output FILE. To hold out none, give --test-share 0."
        )
    if delivery.test_path and not recipe.hold_out:
        raise Refusal("No rows are held out for --test-output. Add --test-share, such as --test-share 0.2.")
    check_delivery(delivery, flags.file)
    others = [path for path in (flags.save_recipe, flags.report) if path]
    for path in others:
        check_writable(path, [flags.file])
    for one, other in combinations([*delivery.paths, *others], 2):
        if is_same_file(one, other):
            raise Refusal(f"Two outputs are both called '{one}'. Give each its own name.")
    if flags.recipe and flags.report:
        check_writable(flags.report, [flags.recipe])
