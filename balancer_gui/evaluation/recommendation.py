"""What to do, given the verdict."""

from dataclasses import dataclass
from typing import Literal

from ..messages import listed
from ..numerics.statistics import about_equal
from .candidates import Candidate
from .evaluate import Evaluation
from .scores import LEAST_CHANGE, Difference


@dataclass(frozen=True)
class Recommendation:
    action: Literal["keep", "use", "weights"]
    candidate: Candidate
    """What the analyst would then have."""
    label: str
    """For a button."""
    sentence: str


def recommendation_for(
    evaluation: Evaluation, subject: Candidate, baseline: Candidate, difference: Difference
) -> Recommendation:
    none, outcome, keep = evaluation.baseline, difference.outcome, "Keep the recipe and export"
    own, weights = evaluation.named("recipe") or none, evaluation.named("class_weights")
    assert weights is not None
    weigh = "Export weights instead"
    if outcome == "gain" and subject is weights:
        return Recommendation(
            "weights", weights, weigh, "Make no new rows, and give the model weights instead."
        )
    if outcome == "gain" and subject is not own:
        return Recommendation("use", subject, f"Use {subject.title}", f"Use {subject.title}.")
    if outcome == "gain":
        return Recommendation("keep", own, keep, "Keep the recipe.")
    if (
        baseline is not none
        and (normalising := evaluation.normalising_difference)
        and normalising.likely_harms
    ):
        steps = listed((*evaluation.normalising, *evaluation.balancing))
        return Recommendation("use", baseline, "Keep only the preparing steps", f"Do without {steps}.")
    if not evaluation.balancing and not evaluation.settings.compare:
        return Recommendation(
            "keep",
            own,
            keep,
            "Keep the recipe. Preparing steps are not judged here: to judge one, "
            "compare a variant without it."
            if baseline is none
            else "Keep the recipe: its normalising does no clear harm.",
        )
    if outcome == "cannot_tell" and subject is own and difference.mean > LEAST_CHANGE:
        sentence = (
            "Keep the recipe for now: it may help, and only more rows of the small class would settle it."
        )
        return Recommendation("keep", own, keep, sentence)
    if about_equal(none.confusion.sum(axis=1)):
        sentence = "Do not balance: the classes are about equal already."
    elif weights.only_guesses:
        sentence = "Do not balance. Look for columns that say more about the class, or try another model."
    elif evaluation.difference(weights).mean < -LEAST_CHANGE:
        sentence = (
            "Do not balance: class weights seem to lower the score too. Train on the real rows as they are."
        )
    else:
        sentence = (
            "Do not resample. Train on the real rows with class weights, "
            "which do the same job with no new rows."
        )
        return Recommendation("weights", weights, weigh, sentence)
    if own is none:
        return Recommendation("keep", none, keep, sentence)
    return Recommendation("use", none, "Take the balancing out", sentence)
