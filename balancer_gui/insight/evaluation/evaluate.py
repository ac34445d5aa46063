"""This recipe against its cheaper rivals, and the installed resamplers against each other."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...api.errors import Refusal
from ...api.notes import Note
from ...api.phrases import shortened_apart
from ...engine.plugins.catalogue import Catalogue, Entry
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...engine.runner import Runner
from ...engine.stages.stage import Stage
from ...numerics.progress import SILENT, Progress
from .folds import Folds, folds_of
from .models import MODEL_NAMES, MOST_ROWS, Model, chances
from .scores import Answers, Candidate, scored
from .verdict import change, verdict

_TITLES = {
    "none": "No balancing",
    "recipe": "This recipe",
    "class_weights": "Class weights",
    "threshold": "Moved threshold",
}


@dataclass(frozen=True, eq=False)
class Evaluation:
    model: Model
    class_names: tuple[str, ...]
    candidates: tuple[Candidate, ...]
    verdict: str
    method: str
    """How the scores were made, in a sentence."""
    notes: tuple[Note, ...]

    def confusion_table(self, candidate: Candidate, most: int = 12) -> list[list[str]]:
        shown = np.argsort(-candidate.confusion.sum(axis=1), kind="stable")[:most]
        names = shortened_apart([self.class_names[j] for j in shown], 16)
        cells = candidate.confusion[np.ix_(shown, shown)].tolist()
        rows = [[f"Is {name}", *(f"{n:,}" for n in row)] for name, row in zip(names, cells, strict=True)]
        return [[candidate.title, *(f"Said {name}" for name in names)], *rows]

    def to_json(self) -> dict[str, Any]:
        candidates = [candidate.to_json() for candidate in self.candidates]
        words = {"verdict": self.verdict, "method": self.method, "notes": [note.text for note in self.notes]}
        return {"candidates": candidates, "model": self.model, **words}


def evaluate(result: Result, catalogue: Catalogue, model: Model, progress: Progress = SILENT) -> Evaluation:
    result.require_complete()
    recipe, folds = result.recipe, folds_of(result, MOST_ROWS[model])
    plain = with_resampler(recipe, catalogue, None)
    resamples = sum(step.enabled for step in recipe.steps) > sum(step.enabled for step in plain.steps)
    answers: dict[str, list[Answers]] = defaultdict(list)
    for done, fold in enumerate(folds.usable):
        part = progress.part(done / len(folds.usable), (done + 1) / len(folds.usable), f"Fold {done + 1}")
        stage, runner = folds.stage(fold), Runner(catalogue, budget=0)
        unbalanced = folds.run(stage, plain, runner, part.part(0, 0.05))
        none = _answers(unbalanced, model, recipe.seed, part.part(0.05, 0.3))
        answers["none"].append(none)
        balanced = folds.run(stage, recipe, runner, part.part(0.3, 0.4))
        answers["recipe"].append(
            _answers(balanced, model, recipe.seed, part.part(0.4, 0.75)) if resamples else none
        )
        answers["class_weights"].append(
            _answers(unbalanced, model, recipe.seed, part.part(0.75, 1), weighted=True)
        )
        # Each class's threshold moves from one half to its share of the training rows.
        predicted = (none.chances / np.maximum(unbalanced.counts, 1)).argmax(axis=1)
        answers["threshold"].append(Answers(none.truth, none.chances, predicted))
    candidates = {name: scored(name, title, answers[name], folds.scored) for name, title in _TITLES.items()}
    small = min(folds.scored, key=lambda label: result.first.real_counts[label])
    answer = verdict(candidates, result.first.class_names, small, resamples) + folds.caution
    return Evaluation(
        model,
        result.first.class_names,
        tuple(candidates.values()),
        answer,
        _method(folds, model),
        folds.notes,
    )


def compare_methods(
    result: Result, catalogue: Catalogue, model: Model, progress: Progress = SILENT
) -> Evaluation:
    """Each resampler with its defaults, in the place of the recipe's own, ranked by PR-AUC."""
    folds, recipe = folds_of(result, MOST_ROWS[model]), result.recipe
    entries: dict[str, Entry | None] = {"none": None, **{e.id: e for e in catalogue.of_kind("resampler")}}
    titles = {name: entry.title if entry else _TITLES[name] for name, entry in entries.items()}
    answers: dict[str, list[Answers]] = {name: [] for name in entries}
    notes, total = list(folds.notes), len(folds.usable) * len(entries)
    for round_, fold in enumerate(folds.usable):
        stage, runner = folds.stage(fold), Runner(catalogue, budget=2**28)
        for done, (name, entry) in enumerate(entries.items(), round_ * len(entries)):
            part = progress.part(done / total, (done + 1) / total, titles[name])
            try:
                if name in answers:
                    trained = folds.run(
                        stage, with_resampler(recipe, catalogue, entry), runner, part.part(0, 0.3)
                    )
                    answers[name].append(_answers(trained, model, recipe.seed, part.part(0.3, 1)))
            except Refusal as refusal:
                if entry is None:
                    raise
                notes.append(Note.of("method_left_out", "Left out. {why}", why=str(refusal)))
                del answers[name]
    candidates = [scored(name, titles[name], found, folds.scored) for name, found in answers.items()]
    none, ranked = candidates[0], sorted(candidates, key=lambda candidate: -candidate.mean("pr_auc"))
    best = next((candidate for candidate in ranked if change(candidate, none, "pr_auc") > 0), None)
    lead = "gains most" if best is ranked[0] else "is the best of those that gain steadily over the folds"
    answer = (
        f"{best.title} {lead}: PR-AUC rises from {none.mean('pr_auc'):.2f} to {best.mean('pr_auc'):.2f}. "
        "The best of many is partly luck, so confirm it on held-out rows."
        if best
        else "No real gain: no method raises PR-AUC beyond chance. They differ mainly in how much precision "
        "they give up for recall."
    )
    method = f"Ranked by PR-AUC, each with its default options. {_method(folds, model)}"
    return Evaluation(
        model, result.first.class_names, tuple(ranked), answer + folds.caution, method, tuple(notes)
    )


def with_resampler(recipe: RecipeSpec, catalogue: Catalogue, entry: Entry | None) -> RecipeSpec:
    """The recipe with this resampler, or none, in the place of those that balance."""
    own = [at for at, step in enumerate(recipe.steps) if step.enabled and catalogue.balances(step.method)]
    plain = recipe.but(steps=[step for at, step in enumerate(recipe.steps) if at not in own])
    if entry is None or any(step.enabled and step.method == entry.id for step in plain.steps):
        return plain
    return plain.with_step(entry.step(), own[0] if own else None)


def _answers(stage: Stage, model: Model, seed: int, progress: Progress, weighted: bool = False) -> Answers:
    found = chances(stage, model, weighted, seed, progress)
    return Answers(stage.test.labels, found, found.argmax(axis=1))


def _method(folds: Folds, model: Model) -> str:
    two = len(folds.scored) == 1
    subject = (
        f"for class '{folds.first.class_names[folds.scored[0]]}'" if two else "averaged over the classes"
    )
    return (
        f"Scores {subject}: mean ± standard deviation over {len(folds.usable)} folds, "
        f"with a {MODEL_NAMES[model]}. "
        "Steps are fitted inside each fold, and only real rows are scored. For Brier, lower is better."
    )
