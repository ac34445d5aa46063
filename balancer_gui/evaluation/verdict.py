"""Decides whether the recipe, or the best of the compared methods, helps, and words that and the evidence."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..messages import Message, Text
from .candidates import Candidate
from .evaluate import Evaluation
from .recommendation import Recommendation, recommendation_for
from .scores import Difference, Judgement, signed

HEADLINES: dict[Judgement, Message] = {
    "gain": Message("It helps"),
    "harm": Message("It lowers the score"),
    "no_useful_gain": Message("No useful gain"),
    "cannot_tell": Message("No clear gain"),
}
_PR_AUC_CHANGES: dict[Judgement, Message] = {
    "gain": Message("With {subject}, PR-AUC rises from {before:.3f} to {after:.3f}."),
    "harm": Message("With {subject}, PR-AUC falls from {before:.3f} to {after:.3f}."),
    "no_useful_gain": Message(
        "With {subject}, PR-AUC goes from {before:.3f} to {after:.3f}, which is not a useful gain."
    ),
    "cannot_tell": Message(
        "With {subject}, PR-AUC goes from {before:.3f} to {after:.3f}, which may be due to chance."
    ),
}
_RECALL_AND_PRECISION = {
    ("gain", "gain"): Message("Recall rises ({recall}) and precision rises ({precision})."),
    ("gain", "harm"): Message("Recall rises ({recall}) and precision falls ({precision})."),
    ("gain", None): Message("Recall rises ({recall}) and precision does not clearly change ({precision})."),
    ("harm", "gain"): Message("Recall falls ({recall}) and precision rises ({precision})."),
    ("harm", "harm"): Message("Recall falls ({recall}) and precision falls ({precision})."),
    ("harm", None): Message("Recall falls ({recall}) and precision does not clearly change ({precision})."),
    (None, "gain"): Message("Recall does not clearly change ({recall}) and precision rises ({precision})."),
    (None, "harm"): Message("Recall does not clearly change ({recall}) and precision falls ({precision})."),
    (None, None): Message(
        "Recall does not clearly change ({recall}) and precision does not clearly change ({precision})."
    ),
}


@dataclass(frozen=True)
class Verdict:
    difference: Difference
    """This is the PR-AUC of `subject` minus that of `baseline`."""
    subject: Candidate
    baseline: Candidate
    claim: Message
    evidence: Message
    details: tuple[Message, ...]
    recommendation: Recommendation

    @property
    def outcome(self) -> Judgement:
        return self.difference.outcome

    @property
    def headline(self) -> Message:
        return HEADLINES[self.outcome]


def verdict_on(evaluation: Evaluation) -> Verdict:
    compares = evaluation.settings.compare
    subject, baseline, name = _best_of_comparison(evaluation) if compares else _judged_part(evaluation)
    difference = evaluation.difference(subject, baseline)
    model = evaluation.model.entry.title
    if subject.plan.trains_like(baseline.plan) and not compares:
        claim = Message(
            "The recipe has no balancing or normalising step, so there is no difference to measure."
        )
        evidence = Message(
            "With {model!l}, PR-AUC is {score:.3f}.", model=model, score=subject.mean("pr_auc")
        )
    else:
        rare = evaluation.rare_name
        template = (_comparison_claim if compares else _recipe_claim)(difference.outcome, rare is not None)
        claim = Message(template, model=model, subject=name, rare=rare, count=evaluation.comparisons)
        if difference.outcome in ("cannot_tell", "no_useful_gain"):
            claim = Message.join([claim, _gain_ruled_out(evaluation, difference)])
        evidence = evidence_for(evaluation, subject, baseline)
    if subject.is_near_chance and baseline.is_near_chance:
        caveat = Message("The model is only a little better than guessing.")
        claim = Message.join([claim, caveat])
    details = tuple(_details(evaluation, subject, baseline))
    recommendation = recommendation_for(evaluation, subject, baseline, difference)
    return Verdict(difference, subject, baseline, claim, evidence, details, recommendation)


def evidence_for(evaluation: Evaluation, subject: Candidate, baseline: Candidate) -> Message:
    difference = evaluation.difference(subject, baseline)
    scores = {"before": baseline.mean("pr_auc"), "after": subject.mean("pr_auc")}
    change = Message(_PR_AUC_CHANGES[difference.outcome], subject=_name_of(subject), **scores)
    interval = Message(
        "The difference from {baseline!q} is {mean} (95% confidence interval {low} to {high}).",
        mean=signed(difference.mean),
        baseline=baseline.title,
        low=signed(difference.low),
        high=signed(difference.high),
    )
    return Message.join([change, interval])


def _judged_part(evaluation: Evaluation) -> tuple[Candidate, Candidate, Text]:
    """Return the recipe's candidate, its baseline, and the name of the steps that set them apart.

    The balancing is judged. If there is none, or the normalisers lower the score, the whole recipe is.
    """
    unbalanced, recipe, *_, only_preparing = evaluation.candidates
    normalising = evaluation.normalising_difference
    steps = evaluation.balancing
    if normalising is None or (steps and not normalising.likely_harms):
        name = steps[0] if len(steps) == 1 else Message("balancing ({steps})", steps=steps)
        return recipe, unbalanced, name
    steps = (*evaluation.normalising, *steps)
    name = steps[0] if len(steps) == 1 else Message("the recipe ({steps})", steps=steps)
    return recipe, only_preparing, name


def _best_of_comparison(evaluation: Evaluation) -> tuple[Candidate, Candidate, Text]:
    """Return the highest clear gain, or else the highest that might be one, with its baseline and name."""
    order = ("gain", "cannot_tell", "no_useful_gain", "harm")
    others = [candidate for candidate in evaluation.candidates if candidate is not evaluation.baseline]
    best = min(others, key=lambda candidate: order.index(evaluation.difference(candidate).outcome))
    name = Message("class weighting") if best.plan.weighted else _name_of(best)
    return best, evaluation.baseline, name


def _name_of(candidate: Candidate) -> Text:
    """Return its title as it reads inside a sentence. A method or a variant keeps its capital."""
    is_standard = candidate.name in ("none", "recipe", "class_weights", "threshold", "untouched")
    return Message("{title!l}", title=candidate.title) if is_standard else candidate.title


def _gain_ruled_out(evaluation: Evaluation, difference: Difference) -> Message:
    """Say how large a gain is ruled out. In a comparison, that must be true of every method."""
    if evaluation.settings.compare:
        highest = max(evaluation.difference(candidate).high for candidate in evaluation.candidates)
        template = Message("If any method gives a gain, it is at most {limit:.3f} in PR-AUC.")
    else:
        highest = difference.high
        template = Message("If there is a gain, it is at most {limit:.3f} in PR-AUC.")
    return Message(template, limit=max(math.ceil(1000 * highest), 1) / 1000)


def _recipe_claim(outcome: Judgement, has_two_classes: bool) -> Message:
    if outcome == "gain":
        return Message(
            "With {model!l}, {subject} improves the predictions for class {rare!q}."
            if has_two_classes
            else "With {model!l}, {subject} improves the predictions."
        )
    if outcome == "harm":
        return Message(
            "With {model!l}, {subject} makes the predictions for class {rare!q} worse."
            if has_two_classes
            else "With {model!l}, {subject} makes the predictions worse."
        )
    if outcome == "no_useful_gain":
        return Message(
            "With {model!l}, {subject} gives no useful gain for class {rare!q}."
            if has_two_classes
            else "With {model!l}, {subject} gives no useful gain."
        )
    return Message(
        "With {model!l}, the data does not show whether {subject} improves the predictions for class "
        "{rare!q}."
        if has_two_classes
        else "With {model!l}, the data does not show whether {subject} improves the predictions."
    )


def _comparison_claim(outcome: Judgement, has_two_classes: bool) -> Message:
    if outcome == "gain":
        return Message(
            "With {model!l}, {subject} improves the predictions for class {rare!q}. "
            "It has the largest clear gain of {count:# method|# methods}."
            if has_two_classes
            else "With {model!l}, {subject} improves the predictions. "
            "It has the largest clear gain of {count:# method|# methods}."
        )
    if outcome == "harm":
        return Message(
            "With {model!l}, every method makes the predictions for class {rare!q} worse."
            if has_two_classes
            else "With {model!l}, every method makes the predictions worse."
        )
    if outcome == "no_useful_gain":
        return Message(
            "With {model!l}, no method gives a useful gain for class {rare!q}."
            if has_two_classes
            else "With {model!l}, no method gives a useful gain."
        )
    return Message(
        "With {model!l}, no method clearly improves the predictions for class {rare!q}."
        if has_two_classes
        else "With {model!l}, no method clearly improves the predictions."
    )


def _details(evaluation: Evaluation, subject: Candidate, baseline: Candidate) -> Iterator[Message]:
    unbalanced = evaluation.baseline
    if evaluation.balancing and not evaluation.settings.compare:
        yield _recall_and_precision(evaluation, subject, baseline)
        threshold = evaluation.named("threshold")
        if threshold and not evaluation.flags_almost_no_rows(threshold):
            yield Message(
                "Moving the threshold without balancing gives a recall of {recall:.2f} and a precision "
                "of {precision:.2f}.",
                recall=threshold.mean("recall"),
                precision=threshold.mean("precision"),
            )
        if normalising := evaluation.normalising_difference:
            steps = Message("only {steps}", steps=evaluation.normalising)
            template = _PR_AUC_CHANGES[normalising.outcome]
            after = unbalanced.mean("pr_auc")
            yield Message(template, subject=steps, before=after - normalising.mean, after=after)
    rates = subject.confusion.sum(axis=1) / subject.confusion.sum()
    rarest = min(evaluation.scored, key=lambda label: rates[label] or 1)
    if subject.mean_probabilities[rarest] > 1.1 * max(rates[rarest], unbalanced.mean_probabilities[rarest]):
        yield Message(
            "Balancing makes the predicted probabilities too high. For class {name!q}, their mean is "
            "{mean:.1%}, but the true rate is {rate:.1%}. Calibrate them before you use them.",
            name=evaluation.class_names[rarest],
            mean=subject.mean_probabilities[rarest],
            rate=rates[rarest],
        )
    if evaluation.settings.compare and evaluation.difference(subject).outcome == "gain":
        yield Message("The best method may have won partly by chance, so confirm it with the final test.")


def _recall_and_precision(evaluation: Evaluation, subject: Candidate, baseline: Candidate) -> Message:
    def clear_outcome(measure: str) -> str | None:
        outcome = evaluation.difference(subject, baseline, measure).outcome
        return outcome if outcome in ("gain", "harm") else None

    def change(measure: str) -> Message:
        return Message("{old:.2f} to {new:.2f}", old=baseline.mean(measure), new=subject.mean(measure))

    if evaluation.flags_almost_no_rows(baseline):
        template = Message(
            "The model flags almost no rows, with or without balancing."
            if evaluation.flags_almost_no_rows(subject)
            else "Without balancing, the model flags almost no rows. With it, recall goes from {recall}."
        )
    elif evaluation.flags_almost_no_rows(subject):
        template = Message("With balancing, the model flags almost no rows, and recall goes from {recall}.")
    else:
        template = _RECALL_AND_PRECISION[clear_outcome("recall"), clear_outcome("precision")]
    return Message(template, recall=change("recall"), precision=change("precision"))
