"""Recommends what to do after an evaluation: keep the recipe, use another one, or use class weights."""

from dataclasses import dataclass
from typing import Literal

from ..messages import Message
from ..numerics.statistics import about_equal
from .candidates import Candidate
from .evaluate import Evaluation
from .scores import LEAST_CHANGE, Difference

_KEEP = Message("Keep the recipe and export")
_USE_WEIGHTS = Message("Export weights instead")


@dataclass(frozen=True)
class Recommendation:
    """Says what to do next. Its button shows `label`, and leaves the analyst with `candidate`."""

    action: Literal["keep", "use", "weights"]
    candidate: Candidate
    label: Message
    sentence: Message


def recommendation_for(
    evaluation: Evaluation, subject: Candidate, baseline: Candidate, difference: Difference
) -> Recommendation:
    own = evaluation.named("recipe") or evaluation.baseline
    if difference.outcome == "gain":
        return _take_the_gain(subject, own)
    judges_normalising = baseline is not evaluation.baseline
    if judges_normalising and (normalising := evaluation.normalising_difference) and normalising.likely_harms:
        sentence = Message("Do without {steps}.", steps=(*evaluation.normalising, *evaluation.balancing))
        return Recommendation("use", baseline, Message("Keep only the preparing steps"), sentence)
    if not evaluation.balancing and not evaluation.settings.compare:
        sentence = Message(
            "Keep the recipe: its normalising does no clear harm."
            if judges_normalising
            else "Keep the recipe. Preparing steps are not judged here: to judge one, "
            "compare a variant without it."
        )
    elif difference.outcome == "cannot_tell" and subject is own and difference.mean > LEAST_CHANGE:
        sentence = Message(
            "Keep the recipe for now: it may help, and only more rows of the small class would settle it."
        )
    else:
        return _do_not_resample(evaluation, own)
    return Recommendation("keep", own, _KEEP, sentence)


def _take_the_gain(best: Candidate, own: Candidate) -> Recommendation:
    if best.plan.weighted:
        sentence = Message("Make no new rows, and give the model weights instead.")
        return Recommendation("weights", best, _USE_WEIGHTS, sentence)
    if best is own:
        return Recommendation("keep", own, _KEEP, Message("Keep the recipe."))
    label = Message("Use {title}", title=best.title)
    return Recommendation("use", best, label, Message("Use {title}.", title=best.title))


def _do_not_resample(evaluation: Evaluation, own: Candidate) -> Recommendation:
    weights = evaluation.named("class_weights")
    assert weights is not None
    if about_equal(evaluation.baseline.confusion.sum(axis=1)):
        sentence = Message("Do not balance: the classes are about equal already.")
    elif weights.is_near_chance:
        sentence = Message(
            "Do not balance. Look for columns that say more about the class, or try another model."
        )
    elif evaluation.difference(weights).mean < -LEAST_CHANGE:
        sentence = Message(
            "Do not balance: class weights seem to lower the score too. Train on the real rows as they are."
        )
    else:
        sentence = Message(
            "Do not resample. Train on the real rows with class weights, "
            "which do the same job with no new rows."
        )
        return Recommendation("weights", weights, _USE_WEIGHTS, sentence)
    if own is evaluation.baseline:
        return Recommendation("keep", own, _KEEP, sentence)
    return Recommendation("use", evaluation.baseline, Message("Take the balancing out"), sentence)
