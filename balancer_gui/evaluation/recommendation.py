"""Recommends what to do after an evaluation: keep the recipe, use another one, or use class weights."""

from dataclasses import dataclass
from typing import Literal

from ..messages import Message
from ..numerics.statistics import about_equal
from .candidates import Candidate
from .evaluate import Evaluation
from .scores import LEAST_CHANGE, Difference

_KEEP = Message("Export the table")
_USE_WEIGHTS = Message("Export with weights")
_LOWER_THE_THRESHOLD = Message(
    "Do not add or remove rows. If your model misses too many minority rows, lower its threshold "
    "(see Details) or use class weights, which have about the same effect."
)
_WEIGH_THE_CLASSES = Message(
    "Do not add or remove rows. If your model misses too many minority rows, use class weights."
)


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
        sentence = Message(
            "Remove {steps} from the recipe.", steps=(*evaluation.normalising, *evaluation.balancing)
        )
        return Recommendation("use", baseline, Message("Remove these steps"), sentence)
    if not evaluation.balancing and not evaluation.settings.compare:
        sentence = Message(
            "Keep the recipe. Normalising does not clearly lower the score."
            if judges_normalising
            else "Keep the recipe. To evaluate a preparing step, compare this recipe with one that does "
            "not have the step."
        )
    elif difference.outcome == "cannot_tell" and subject is own and difference.mean > LEAST_CHANGE:
        sentence = Message(
            "Keep the recipe for now, because it may help. To be sure, you need more rows of the minority "
            "class."
        )
    else:
        return _do_not_resample(evaluation, own)
    return Recommendation("keep", own, _KEEP, sentence)


def _take_the_gain(best: Candidate, own: Candidate) -> Recommendation:
    if best.plan.weighted:
        sentence = Message("Train on the real rows with class weights, instead of adding or removing rows.")
        return Recommendation("weights", best, _USE_WEIGHTS, sentence)
    if best is own:
        return Recommendation("keep", own, _KEEP, Message("Keep the recipe."))
    label = Message("Use {title}", title=best.title)
    return Recommendation("use", best, label, Message("Use {title}.", title=best.title))


def _do_not_resample(evaluation: Evaluation, own: Candidate) -> Recommendation:
    weights = evaluation.named("class_weights")
    assert weights is not None
    if about_equal(evaluation.baseline.confusion.sum(axis=1)):
        sentence = Message("Do not balance, because the classes are already about the same size.")
    elif weights.is_near_chance:
        sentence = Message(
            "Do not balance. Add columns that predict the target better, or try another model."
        )
    elif evaluation.difference(weights).mean < -LEAST_CHANGE:
        sentence = Message(
            "Train on the real rows without balancing. Do not use class weights, because they seem to "
            "lower the score."
        )
    else:
        sentence = _LOWER_THE_THRESHOLD if len(evaluation.scored) == 1 else _WEIGH_THE_CLASSES
        return Recommendation("weights", weights, _USE_WEIGHTS, sentence)
    if own is evaluation.baseline:
        return Recommendation("keep", own, _KEEP, sentence)
    return Recommendation("use", evaluation.baseline, Message("Remove the balancing"), sentence)
