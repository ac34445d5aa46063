"""Carries out the commands. Each imports what is slow only when it needs it."""

import json
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict, replace
from itertools import combinations
from typing import TYPE_CHECKING

from ..api.method import Purpose
from ..diagnostics.guards import guards_of
from ..edits.model_ready import model_ready
from ..engine.answers import answered
from ..engine.job import Job
from ..engine.other_tables import reading_ahead
from ..engine.output.export import (
    ExportSettings,
    Extras,
    check_export,
    check_result_fits,
    export_notes,
    export_result,
)
from ..engine.output.save_recipe import fitted_recipe, steps_to_share
from ..engine.plugins.catalogue import Catalogue, MethodEntry, StepEntry
from ..engine.plugins.options import Option
from ..engine.recipes.recipe_file import SavedRecipe
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Result
from ..engine.splitting.hold_out import TEST_SET_TITLE
from ..engine.steps.contract import Reach
from ..languages import ENGLISH, current_language, using_language
from ..messages import Message, Note, Refusal, number_text, tr
from ..numerics.progress import Progress
from ..reports.sections import SECTIONS, figure_groups, sections_from
from ..tables.settings import KIND_NAMES, ROLE_NAMES
from ..tables.writing import Dialect, write_files
from ..tables.writing.atomic_files import all_or_none, check_writable, is_same_file
from ..tables.writing.file_writer import check_fits
from .arguments import EVALUATION_FLAGS
from .from_flags import (
    answers_from,
    catalogue_from,
    dialect_from,
    input_paths,
    main_input,
    new_recipe,
    other_inputs,
    recipe_from,
    require_used_tables,
    with_other_tables,
    with_table_flags,
)
from .terminal import print_error, print_json, print_notes, print_paragraph, print_table, progress_bar

if TYPE_CHECKING:
    from ..evaluation.evaluate import EvaluationSettings
    from .evaluating import Evaluated

_KIND_TITLES = {
    "resampler": Message("balancing method"),
    "normaliser": Message("normalising method"),
    "preparer": Message("preparing method"),
    "model": Message("model"),
    "format": Message("file format"),
}
_TEST_ROWS_TRAINED = Note.of(
    "test_rows_trained_on",
    "The saved model was trained on all rows, including the test set. "
    "To get scores on the test set, use 'balancer evaluate' with --on-test.",
)


def methods(flags: Namespace) -> None:
    catalogue = catalogue_from(flags)
    print_notes(catalogue.notes)
    listed: list[tuple[MethodEntry, str]] = [(entry, entry.kind.name) for entry in catalogue.entries.values()]
    if flags.models:
        listed = [(entry, "model") for entry in catalogue.models.values()]
    if flags.formats:
        listed = [(entry, "format") for plugin in catalogue.plugins for entry in plugin.formats]
    if flags.json:
        print_json([_method_json(entry, kind) for entry, kind in listed])
        return
    for entry, kind in listed:
        heading = Message("{id}: {title} ({kind}, from {plugin})")
        print(
            tr(
                heading,
                id=entry.id,
                title=entry.title,
                kind=_KIND_TITLES.get(kind, kind),
                plugin=entry.plugin,
            )
        )
        print(f"  {entry.summary}")
        print_table([("", _default_of(option), option.allowed) for option in entry.options])
        print()


def _method_json(entry: MethodEntry, kind: str) -> dict[str, object]:
    return {
        "id": entry.id,
        "kind": kind,
        "title": entry.title,
        "plugin": entry.plugin,
        "summary": entry.summary,
        "options": {option.name: asdict(option) for option in entry.options},
    }


def _default_of(option: Option) -> str:
    value = option.default if isinstance(option.default, str) else json.dumps(option.default)
    return f"{option.name}={value}"


def plugins(flags: Namespace) -> None:
    from .managing_plugins import ACTIONS

    ACTIONS[flags.action](flags)


def inspect(flags: Namespace) -> None:
    with progress_bar() as progress:
        recipe = with_table_flags(new_recipe(), flags)
        result = _read_and_run(flags, recipe, catalogue_from(flags), progress.part(0, 0.9))
        guards = guards_of(result, Catalogue(()), progress.part(0.9, 1))
    table = result.opened
    notes = guards.with_notes(result.notes)
    has_labels = any(column.label for column in table.columns.values())
    columns = [
        {"name": name, "kind": column.shown_kind, "role": column.role, "missing": column.base.missing}
        | ({"label": column.label} if has_labels else {})
        for name, column in table.columns.items()
    ]
    classes = dict(zip(table.class_names, table.counts.tolist(), strict=True))
    if flags.json:
        with using_language(ENGLISH):
            texts = [note.with_flags() for note in notes]
        summary = {"rows": len(table), "columns": columns, "classes": classes, "notes": texts}
        print_json(summary | guards.to_json() | note_data(notes))
        return
    print(tr("{rows:# row|# rows}, {columns:# column|# columns}", rows=len(table), columns=len(columns)))
    print()
    header = [tr("column"), tr("type"), tr("role"), tr("missing values"), tr("variable label")]
    shown = [
        fields
        | {"kind": KIND_NAMES[column.shown_kind], "role": ROLE_NAMES[column.role]}
        | {"missing": number_text(column.base.missing)}
        for fields, column in zip(columns, table.columns.values(), strict=True)
    ]
    print_table([header[: len(columns[0])], *(list(column.values()) for column in shown)])
    if classes:
        print()
        print_table(
            [(tr("class"), tr("rows")), *((name, number_text(count)) for name, count in classes.items())]
        )
    if guards.question:
        print_paragraph(guards.question)
    print_notes(notes)


def describe(flags: Namespace) -> None:
    from ..view_data.descriptives import descriptives_of
    from .describing import descriptives_json, descriptives_output, print_descriptives

    catalogue = catalogue_from(flags)
    recipe = recipe_from(flags, catalogue)
    export = flags.output and ExportSettings(flags.output, dialect_from(flags), formats=catalogue.formats)
    sources = [*input_paths(flags), *filter(None, [flags.recipe])]
    if export:
        check_export(export, sources)
    with progress_bar() as progress:
        result = _read_and_run(flags, recipe, catalogue, progress.part(0, 0.8))
        result.require_complete()
        found = descriptives_of(result, progress=progress.part(0.8, 1))
    notes = [*catalogue.notes, *result.notes]
    if export:
        outputs = {export.path: descriptives_output(found)}
        notes += write_files(outputs, export.dialect, sources, formats=export.formats)
    if flags.json:
        print_json(descriptives_json(found) | note_data(notes))
        return
    if not export:
        print_descriptives(found)
    print_notes(notes)
    if export:
        print_error(tr("Wrote the descriptive statistics to {name}.", name=export.path.name))


def run(flags: Namespace) -> None:
    catalogue = catalogue_from(flags)
    recipe = recipe_from(flags, catalogue)
    extras = Extras(flags.provenance, flags.keep_originals, flags.weights, flags.file_rows)
    dialect = dialect_from(flags)
    export = ExportSettings(
        flags.output, dialect, extras, flags.test_output, flags.shuffle, flags.one_workbook, catalogue.formats
    )
    _check_run(flags, recipe, export)
    settings = None
    if flags.evaluate:
        from .evaluating import run_evaluation, settings_from

        settings = settings_from(flags, catalogue)
    with progress_bar() as progress:
        result = _read_and_run(flags, recipe, catalogue, progress.part(0, 0.2 if settings else 0.6), export)
        check_result_fits(result, export)
        if settings:
            evaluated = run_evaluation(result, catalogue, settings, flags.on_test, progress.part(0.2, 0.65))
            guards = evaluated.evaluation.guards
        else:
            evaluated = None
            guards = guards_of(result, catalogue, progress.part(0.6, 0.65))
        with all_or_none():
            notes = export_result(result, export, progress.part(0.65, 0.95, Message("Writing files")))
            if evaluated:
                notes += evaluated.write_predictions(flags, result, dialect, catalogue)
            if flags.report:
                reporting = progress.part(0.95, 1, Message("Writing the report"))
                with using_language(flags.report_language or current_language()):
                    _write_report(flags, result, catalogue, evaluated, reporting)
            if flags.save_recipe:
                fitted_recipe(result, catalogue).write(flags.save_recipe)
            if flags.save_steps:
                steps_to_share(result, catalogue).write(flags.save_steps)
    notes = guards.with_notes([*catalogue.notes, *export_notes(result, extras), *notes])
    print_notes(notes)
    if flags.model_ready:
        for number, outcome in enumerate(result.outcomes, 1):
            print_error(tr("step {number}: {sentence}", number=number, sentence=outcome.sentence))
    print_error(export.summary(result))
    if flags.json:
        sizes = {"rows": len(result.last), "test_rows": len(result.last.test)}
        evaluation = {"evaluation": evaluated.to_json()} if evaluated else {}
        print_json(sizes | guards.to_json() | evaluation | note_data(notes))
    elif evaluated:
        evaluated.show()


def apply(flags: Namespace) -> None:
    from ..engine.output.applying import apply_to_file
    from ..engine.replay import Replay

    catalogue = catalogue_from(flags)
    saved = _with_flags(SavedRecipe.read(flags.recipe), flags, catalogue)
    replay = Replay(saved, catalogue, flags.inverse, tables=other_inputs(flags))
    settings = with_table_flags(replay.settings(), flags)
    extras = Extras(originals=flags.keep_originals)
    export = ExportSettings(flags.output, dialect_from(flags), extras, formats=catalogue.formats)
    with progress_bar() as progress:
        count, notes = apply_to_file(replay, settings, flags.file, export, progress)
    print_notes([*catalogue.notes, *notes])
    print_error(tr("Wrote {count:# row|# rows} to {path}.", count=count, path=export.path))


def evaluate(flags: Namespace) -> None:
    from .evaluating import run_evaluation, settings_from

    catalogue = catalogue_from(flags)
    recipe = recipe_from(flags, catalogue)
    settings = settings_from(flags, catalogue)
    if flags.compare_models:
        _compare_models(flags, recipe, catalogue, settings)
        return
    if flags.predictions:
        check_writable(flags.predictions, input_paths(flags))
    with progress_bar() as progress:
        result = _read_and_run(flags, recipe, catalogue, progress.part(0, 0.2))
        evaluated = run_evaluation(result, catalogue, settings, flags.on_test, progress.part(0.2, 1))
    written = evaluated.write_predictions(flags, result, Dialect(), catalogue)
    notes = evaluated.evaluation.guards.with_notes([*catalogue.notes, *result.notes, *written])
    print_notes(notes)
    if flags.json:
        print_json(evaluated.to_json() | note_data([*notes, *evaluated.notes]))
    else:
        evaluated.show()


def _compare_models(
    flags: Namespace, recipe: RecipeSpec, catalogue: Catalogue, settings: "EvaluationSettings"
) -> None:
    from ..evaluation.model_comparison import compare_models
    from .evaluating import show_models

    with progress_bar() as progress:
        result = _read_and_run(flags, recipe, catalogue, progress.part(0, 0.1))
        comparing = progress.part(0.1, 1, Message("Comparing models"))
        comparison = compare_models(result, catalogue, settings, comparing)
    warnings = [note for note in comparison.notes if note.level == "warning"]
    notes = comparison.guards.with_notes([*catalogue.notes, *result.notes, *warnings])
    print_notes(notes)
    if flags.json:
        print_json(
            comparison.to_json() | note_data([*notes, *(n for n in comparison.notes if n not in warnings)])
        )
    else:
        show_models(comparison)


def train(flags: Namespace) -> None:
    from ..prediction import training
    from ..prediction.prediction_text import model_json
    from .evaluating import model_settings_from
    from .predicting import show_model

    catalogue = catalogue_from(flags)
    recipe = recipe_from(flags, catalogue)
    if not (flags.test_file or flags.test_from):  # Those are checked, and a date also orders the folds.
        recipe = recipe.with_hold_out(None)
    settings = model_settings_from(flags, catalogue)
    training.require_storable(catalogue, settings.model)
    sources = [*input_paths(flags), *filter(None, [flags.recipe])]
    check_writable(flags.output, sources)
    with progress_bar() as progress:
        result = _read_and_run(flags, recipe, catalogue, progress.part(0, 0.1))
        part = progress.part(0.1, 1, Message("Training"))
        trained = training.train(result, catalogue, settings, part, weighted=flags.weights)
        trained.saved.write(flags.output, sources)
    on_table = [note for note in result.notes if note.step != TEST_SET_TITLE]
    notes = [*catalogue.notes, *on_table, *trained.notes, *([_TEST_ROWS_TRAINED] if recipe.hold_out else [])]
    print_notes(notes)
    print_error(tr("Saved the model to {path}.", path=flags.output))
    if flags.json:
        print_json(model_json(trained.saved.facts) | note_data(notes))
    else:
        show_model(trained.saved.facts)


def predict(flags: Namespace) -> None:
    from ..prediction.model_file import SavedModel
    from ..prediction.prediction_text import scoring_json, scoring_sentences
    from ..prediction.scoring import Scoring, score_file
    from .predicting import scoring_settings_from

    catalogue = catalogue_from(flags)
    settings = scoring_settings_from(flags)
    check_writable(flags.output, [flags.model])
    saved = SavedModel.read(flags.model)
    saved = replace(saved, recipe=_with_flags(saved.recipe, flags, catalogue))
    scoring = Scoring(saved, catalogue, settings, other_inputs(flags))
    reading = with_table_flags(scoring.replay.settings(), flags)
    export = ExportSettings(flags.output, dialect_from(flags), formats=catalogue.formats)
    with progress_bar() as progress:
        notes = [*catalogue.notes, *score_file(scoring, reading, flags.file, export, progress)]
    print_notes(notes)
    print_error(Message.join(scoring_sentences(scoring, str(export.path))))
    if flags.json:
        print_json(scoring_json(scoring) | note_data(notes))


def _with_flags(saved: SavedRecipe, flags: Namespace, catalogue: Catalogue) -> SavedRecipe:
    saved = replace(saved, recipe=with_other_tables(saved.recipe, flags))
    require_used_tables(saved.recipe, flags, catalogue)
    return answered(saved, answers_from(flags), flags.allow, catalogue)


def _write_report(
    flags: Namespace, result: Result, catalogue: Catalogue, evaluated: "Evaluated | None", progress: Progress
) -> None:
    from ..reports.report import Report
    from ..ui.system_libraries import DRAWING_PACKAGES, importing_qt

    with importing_qt(*DRAWING_PACKAGES):
        from ..ui.report_file import write_report
        from ..ui.report_pictures import draw_offscreen

    evaluation = evaluated.evaluation if evaluated else None
    test = evaluated.test if evaluated else None
    sections = SECTIONS if flags.report_sections is None else sections_from(flags.report_sections)
    pictures = draw_offscreen(result, evaluation, figure_groups(sections))
    write_report(
        flags.report, Report(result, catalogue, evaluation, test, pictures, sections), progress=progress
    )


def note_data(notes: Iterable[Note]) -> dict[str, object]:
    """Return the notes for JSON, where scripts know the test set's step by its released name."""
    return {
        "note_data": [
            note.to_json() | ({"step": "Hold-out"} if note.step == TEST_SET_TITLE else {}) for note in notes
        ]
    }


def _read_and_run(
    flags: Namespace,
    recipe: RecipeSpec,
    catalogue: Catalogue,
    progress: Progress,
    export: ExportSettings | None = None,
) -> Result:
    with reading_ahead(other_inputs(flags), recipe, catalogue.formats) as tables:
        reading = progress.part(0, 0.4, Message("Reading the file"))
        sheet = main_input(flags).read(recipe.reading, reading, catalogue.formats)
        steps = (catalogue.entry_for(step) for step in recipe.steps if step.enabled)
        if export and not recipe.hold_out and not any(map(_may_remove_rows, steps)):
            check_fits(export.path, len(sheet), 1, export.formats)
        job = Job(sheet, catalogue, budget=0)
        if not getattr(flags, "model_ready", False):
            return job.run(recipe, progress.part(0.4, 1), tables)
        ready = model_ready(job.run(recipe, progress.part(0.4, 0.65), tables), catalogue)
        return job.run(ready, progress.part(0.65, 1), tables)


def _may_remove_rows(entry: StepEntry) -> bool:
    return entry.traits.reach is not Reach.EVERY_ROW and entry.method.purpose is not Purpose.GROW


def _check_run(flags: Namespace, recipe: RecipeSpec, export: ExportSettings) -> None:
    def given(*names: str) -> str:
        return next((f"--{name.replace('_', '-')}" for name in names if getattr(flags, name)), "")

    if not flags.evaluate and (flag := given(*EVALUATION_FLAGS)):
        raise Refusal.of("flag_missing", "{name} works only in an evaluation. Add --evaluate.", name=flag)
    if not (flags.evaluate or recipe.hold_out) and (flag := given("group", "order_by", "in_order")):
        raise Refusal.of(
            "flag_missing",
            "{name} works only with a test set or an evaluation. Add --test-share.",
            name=flag,
        )
    if not flags.report and (flag := given("report_sections", "report_language")):
        raise Refusal.of("flag_missing", "{name} needs a report. Add --report FILE.", name=flag)
    chosen = () if flags.report_sections is None else sections_from(flags.report_sections)
    if "models" in chosen and not flags.evaluate:
        raise Refusal.of("flag_missing", "The report's section 'models' needs scores. Add --evaluate.")
    if recipe.hold_out and not (export.test_path or export.one_workbook):
        raise Refusal.of(
            "flag_missing",
            "The test rows need their own file. "
            "Add --test-output FILE, or use --test-share 0 for no test set.",
        )
    if export.test_path and not recipe.hold_out:
        raise Refusal.of(
            "flag_missing",
            "--test-output needs a test set. Add --test-share, such as --test-share 0.2.",
        )
    check_export(export, input_paths(flags))
    others = [path for path in (flags.save_recipe, flags.save_steps, flags.report, flags.predictions) if path]
    for path in others:
        check_writable(path, input_paths(flags))
    for first, second in combinations([*export.paths, *others], 2):
        if is_same_file(first, second):
            raise Refusal.of(
                "same_output",
                "Two output files are both called '{path}'. Use a different name for each.",
                path=first,
            )
    if flags.recipe and flags.report:
        check_writable(flags.report, [flags.recipe])
