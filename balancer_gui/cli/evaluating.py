"""Serves `evaluate` and `run --evaluate`: checks options, evaluates, prints scores, writes predictions."""

import math
from argparse import Namespace
from dataclasses import dataclass, replace
from typing import Any

from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.recipe_file import SavedRecipe
from ..engine.result import Result
from ..engine.training.thresholds import Goal
from ..evaluation import evaluation_text as text
from ..evaluation import score_tables as tables
from ..evaluation.evaluate import Evaluation, EvaluationSettings, evaluate
from ..evaluation.evaluation_json import as_json
from ..evaluation.final_test import FinalTest, final_test, require_test_rows
from ..evaluation.model_choice import models_for
from ..evaluation.model_comparison import ModelComparison
from ..evaluation.verdict import verdict_on
from ..messages import Message, Note, Refusal, tr
from ..numerics.progress import Progress
from ..tables.writing import Dialect, format_for, write_files
from .from_flags import bad_value
from .terminal import print_paragraph, print_table


@dataclass(frozen=True)
class Evaluated:
    evaluation: Evaluation
    test: FinalTest | None

    @property
    def notes(self) -> list[Note]:
        return [*self.evaluation.notes, *(self.test.notes if self.test else ())]

    def write_predictions(
        self, flags: Namespace, result: Result, dialect: Dialect, catalogue: Catalogue
    ) -> list[Note]:
        if not (flags.predictions and self.test):
            return []
        predictions = self.test.predictions(result, file_rows=flags.file_rows)
        return write_files(
            {flags.predictions: predictions}, dialect, result.inputs, formats=catalogue.formats
        )

    def to_json(self) -> dict[str, Any]:
        return as_json(self.evaluation, self.test)

    def show(self) -> None:
        evaluation = self.evaluation
        verdict = verdict_on(evaluation)
        print_table(tables.score_table(evaluation))
        print()
        print_table(tables.difference_table(evaluation, verdict.baseline))
        if evaluation.rare_name is None:
            print()
            print_table(tables.class_table(evaluation, verdict.subject))
        method = Message.join([text.method_sentences(evaluation), text.threshold_key(evaluation)])
        for paragraph in (method, evaluation.guards.question, *text.verdict_paragraphs(evaluation, verdict)):
            if paragraph:
                print_paragraph(paragraph)
        if self.test:
            warnings = [note.text for note in self.test.warnings]
            outcome = text.final_test_sentences(self.test)
            print_paragraph(Message.join([tr("Final test:"), *warnings, outcome]))
            print()
            print_table(tables.final_test_table(self.test))
            print_paragraph(text.final_test_method(self.test))


def show_models(comparison: ModelComparison) -> None:
    print_table(comparison.table())
    for paragraph in (comparison.method, comparison.guards.question, comparison.recommendation):
        if paragraph:
            print_paragraph(paragraph)


def settings_from(flags: Namespace, catalogue: Catalogue) -> EvaluationSettings:
    """Return the settings. Flags that are sure to fail are refused here, before any work is done."""
    if flags.variant and not flags.compare:
        raise Refusal.of("flag_missing", "--variant works only in a comparison. Add --compare.")
    if flags.skip_slow and not flags.compare:
        raise Refusal.of("flag_missing", "--skip-slow works only in a comparison. Add --compare.")
    if flags.on_test and flags.compare:
        raise Refusal.of(
            "flags_conflict",
            "Choosing a method on the test rows makes its scores look better than they are. "
            "Run --compare first, and then run the chosen step with --on-test.",
        )
    if getattr(flags, "compare_models", False) and (flags.compare or flags.on_test):
        raise Refusal.of(
            "flags_conflict",
            "--compare-models cannot be used with --compare or --on-test. Choose the model first, and then "
            "run again with --model.",
        )
    if flags.predictions and not flags.on_test:
        raise Refusal.of("flag_missing", "--predictions works only with the final test. Add --on-test.")
    if flags.predictions:
        format_for(flags.predictions, catalogue.formats)
    return replace(
        model_settings_from(flags, catalogue),
        compare=flags.compare,
        skip_slow=flags.skip_slow,
        variants={str(path): SavedRecipe.read(path).recipe for path in flags.variant},
    )


def model_settings_from(flags: Namespace, catalogue: Catalogue) -> EvaluationSettings:
    """Return the model, its threshold's goal and the repeats, which `train` takes too."""
    goals = {
        "--miss-cost": flags.miss_cost,
        "--min-recall": flags.min_recall,
        "--flag-share": flags.flag_share,
    }
    if len(given := [name for name, value in goals.items() if value is not None]) > 1:
        template = Message("{first} and {second} both set the threshold. Use only one of them.")
        raise Refusal.of("flags_conflict", template, first=given[0], second=given[1])
    if malformed := [pair for pair in flags.model_option if "=" not in pair]:
        raise bad_value("--model-option", malformed[0], Message("Write NAME=VALUE, such as k=15."))
    model = flags.model or "linear"
    options = dict(pair.split("=", 1) for pair in flags.model_option)
    models_for(catalogue, model, options)  # This refuses an unknown model or a bad option.
    cost = _number("--miss-cost", flags.miss_cost, 1e9, Message("Use a number above 0, such as 5."))
    advice = Message("Use a share above 0 and up to 1, such as 0.9.")
    recall = _number("--min-recall", flags.min_recall, 1, advice)
    advice = Message("Use a share above 0 and up to 1, such as 0.015 or 1.5%.")
    share = _number("--flag-share", flags.flag_share, 1, advice)
    if flags.repeats not in (None, *map(str, range(1, 21))):
        raise bad_value("--repeats", flags.repeats, Message("Use a whole number from 1 to 20."))
    return EvaluationSettings(
        model=model,
        model_options=options,
        goal=Goal(cost, recall, flag_share=share),
        repeats=flags.repeats and int(flags.repeats),
    )


def run_evaluation(
    result: Result, catalogue: Catalogue, settings: EvaluationSettings, on_test: bool, progress: Progress
) -> Evaluated:
    progress = replace(progress, label=Message("Evaluating"))
    if not on_test:
        return Evaluated(evaluate(result, catalogue, settings, progress), None)
    require_test_rows(result)
    evaluation = evaluate(result, catalogue, settings, progress.part(0, 0.8))
    test = final_test(result, catalogue, evaluation, progress.part(0.8, 1, Message("Final test")))
    return Evaluated(evaluation, test)


def _number(flag: str, given: str | None, most: float, advice: Message) -> float | None:
    if given is None:
        return None
    try:
        number = float(given.removesuffix("%")) / 100 if given.endswith("%") and most == 1 else float(given)
    except ValueError:
        number = math.nan
    if not 0 < number <= most:
        raise bad_value(flag, given, advice)
    return number
