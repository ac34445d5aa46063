"""What the scores amount to, in a few sentences."""

from collections.abc import Mapping, Sequence

import numpy as np

from .scores import Candidate

_LEAST_GAIN = 0.01


def change(after: Candidate, before: Candidate, measure: str) -> int:
    """1 for a rise and -1 for a fall, but 0 for a change that is small, or within what chance gives."""
    steps = after.by_fold[measure] - before.by_fold[measure]
    # Folds share training rows, which makes the plain standard error too small (Nadeau and Bengio, 2003).
    error = steps.std(ddof=1) * np.sqrt(1 / len(steps) + 1 / (len(steps) - 1))
    return int(np.sign(steps.mean())) if abs(steps.mean()) > max(_LEAST_GAIN, 2 * error) else 0


def verdict(candidates: Mapping[str, Candidate], names: Sequence[str], small: int, resamples: bool) -> str:
    none, recipe, threshold = (candidates[name] for name in ("none", "recipe", "threshold"))

    def moved(measure: str, title: str) -> str:
        verb = ("does not clearly change", "rises", "falls")[change(recipe, none, measure)]
        if measure == "pr_auc" and verb == "falls":
            verb = "does not rise but falls"
        elif measure == "pr_auc" and verb != "rises":
            verb = (
                "does not rise"
                if recipe.mean(measure) <= none.mean(measure)
                else "does not rise beyond chance"
            )
        return f"{title} {verb} ({none.mean(measure):.2f} to {recipe.mean(measure):.2f})"

    if not resamples:
        return (
            "The recipe does not balance, so it scores the same as no balancing. "
            "Moving the threshold would take "
            f"recall from {none.mean('recall'):.2f} to {threshold.mean('recall'):.2f}, and precision from "
            f"{none.mean('precision'):.2f} to {threshold.mean('precision'):.2f}."
        )
    ranking = change(recipe, none, "pr_auc")
    sentences = [
        ("No real gain.", "A real gain.", "No real gain, and some harm.")[ranking],
        f"{moved('recall', 'Recall')} and {moved('precision', 'precision')}.",
        f"{moved('pr_auc', 'PR-AUC')}, so the model tells the classes apart "
        f"{('no better than', 'better than', 'worse than')[ranking]} without balancing.",
    ]
    if ranking <= 0 and change(recipe, none, "recall") > 0:
        sentences.append(
            "Only moving the threshold, with no resampling, gives a recall of "
            f"{threshold.mean('recall'):.2f}."
        )
    true_rate = recipe.confusion[small].sum() / recipe.confusion.sum()
    if recipe.mean_chances[small] > 1.1 * max(true_rate, none.mean_chances[small]):
        sentences.append(
            "Balancing inflates the probabilities: "
            f"the model gives '{names[small]}' {recipe.mean_chances[small]:.1%} "
            f"on average, where the true rate is {true_rate:.1%}. Do not read them as risks."
        )
    if recipe.mean("roc_auc") < 0.6 and none.mean("roc_auc") < 0.6:
        sentences.append(
            "Either way the model is little better than guessing: the features say little about the class."
        )
    return " ".join(sentences)
