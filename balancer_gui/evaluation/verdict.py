"""Decides whether the recipe, or the best of the compared methods, helps, and words that and the evidence."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..messages import Message, Text
from .candidates import Candidate
from .evaluate import Evaluation
from .recommendation import Recommendation, recommendation_for
from .scores import Difference, Judgement, signed

HEADLINES: dict[Judgement, Message] = {
    "gain": Message("It helps"),
    "harm": Message("It does harm"),
    "no_useful_gain": Message("No useful gain"),
    "cannot_tell": Message("Cannot tell"),
}
_PR_AUC_CHANGES: dict[Judgement, Message] = {
    "gain": Message("With {subject}, PR-AUC rises from {before:.3f} to {after:.3f}."),
    "harm": Message("With {subject}, PR-AUC does not rise but falls, from {before:.3f} to {after:.3f}."),
    "no_useful_gain": Message(
        "With {subject}, PR-AUC does not rise usefully: it goes from {before:.3f} to {after:.3f}."
    ),
    "cannot_tell": Message(
        "With {subject}, PR-AUC goes from {before:.3f} to {after:.3f}, which could be chance."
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
            "The recipe has no balancing or normalising to judge, so it scores the same as no balancing."
        )
        evidence = Message(
            "With {model!l} as the model, PR-AUC is {score:.3f}.", model=model, score=subject.mean("pr_auc")
        )
    else:
        rare = evaluation.rare_name
        template = (_comparison_claim if compares else _recipe_claim)(difference.outcome, rare is not None)
        claim = Message(template, model=model, subject=name, rare=rare, count=evaluation.comparisons)
        evidence = evidence_for(evaluation, subject, baseline)
    if subject.is_near_chance and baseline.is_near_chance:
        caveat = Message(
            "The model is little better than guessing: what it is given says little about the class."
        )
        claim = Message.join([claim, caveat])
    details = tuple(_details(evaluation, subject, baseline))
    recommendation = recommendation_for(evaluation, subject, baseline, difference)
    return Verdict(difference, subject, baseline, claim, evidence, details, recommendation)


def evidence_for(evaluation: Evaluation, subject: Candidate, baseline: Candidate) -> Message:
    difference = evaluation.difference(subject, baseline)
    scores = {"before": baseline.mean("pr_auc"), "after": subject.mean("pr_auc")}
    change = Message(_PR_AUC_CHANGES[difference.outcome], subject=_name_of(subject), **scores)
    interval = Message(
        "That is {mean} from {baseline!q} (very likely {low} to {high}).",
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
    name = Message("weighting the classes") if best.plan.weighted else _name_of(best)
    return best, evaluation.baseline, name


def _name_of(candidate: Candidate) -> Text:
    """Return its title as it reads inside a sentence. A method or a variant keeps its capital."""
    is_standard = candidate.name in ("none", "recipe", "class_weights", "threshold", "untouched")
    return Message("{title!l}", title=candidate.title) if is_standard else candidate.title


def _recipe_claim(outcome: Judgement, has_two_classes: bool) -> Message:
    if outcome == "gain":
        return Message(
            "With {model!l} as the model, {subject} helps to pick out the rows of class {rare!q}."
            if has_two_classes
            else "With {model!l} as the model, {subject} helps to tell the classes apart."
        )
    if outcome == "harm":
        return Message(
            "With {model!l} as the model, {subject} makes it harder to pick out the rows of class {rare!q}."
            if has_two_classes
            else "With {model!l} as the model, {subject} makes it harder to tell the classes apart."
        )
    if outcome == "no_useful_gain":
        return Message(
            "With {model!l} as the model, {subject} does not really help to pick out the rows of class "
            "{rare!q}."
            if has_two_classes
            else "With {model!l} as the model, {subject} does not really help to tell the classes apart."
        )
    return Message(
        "With {model!l} as the model, these rows do not show whether {subject} helps to pick out the rows of "
        "class {rare!q}."
        if has_two_classes
        else "With {model!l} as the model, these rows do not show whether {subject} helps to tell the "
        "classes apart."
    )


def _comparison_claim(outcome: Judgement, has_two_classes: bool) -> Message:
    if outcome == "gain":
        return Message(
            "With {model!l} as the model, {subject} helps to pick out the rows of class {rare!q}. "
            "It is the best clear gain among {count} ways of balancing."
            if has_two_classes
            else "With {model!l} as the model, {subject} helps to tell the classes apart. "
            "It is the best clear gain among {count} ways of balancing."
        )
    if outcome == "harm":
        return Message(
            "With {model!l} as the model, all {count} ways of balancing make it harder to pick out the rows "
            "of class {rare!q}."
            if has_two_classes
            else "With {model!l} as the model, all {count} ways of balancing make it harder to tell the "
            "classes apart."
        )
    if outcome == "no_useful_gain":
        return Message(
            "With {model!l} as the model, none of {count} ways of balancing really helps to pick out the "
            "rows of class {rare!q}."
            if has_two_classes
            else "With {model!l} as the model, none of {count} ways of balancing really helps to tell the "
            "classes apart."
        )
    return Message(
        "With {model!l} as the model, none of {count} ways of balancing clearly helps to pick out the rows "
        "of class {rare!q}, but these rows do not rule out that {subject} does."
        if has_two_classes
        else "With {model!l} as the model, none of {count} ways of balancing clearly helps to tell the "
        "classes apart, but these rows do not rule out that {subject} does."
    )


def _details(evaluation: Evaluation, subject: Candidate, baseline: Candidate) -> Iterator[Message]:
    unbalanced = evaluation.baseline
    if evaluation.balancing and not evaluation.settings.compare:
        yield _recall_and_precision(evaluation, subject, baseline)
        if threshold := evaluation.named("threshold"):
            yield Message(
                "Only moving the threshold, with no new rows, gives a recall of {recall:.2f} and a precision "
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
            "Balancing inflates the probabilities: the model gives {name!q} {mean:.1%} on average, where the "
            "true rate is {rate:.1%}. Calibrate them before reading them as risks.",
            name=evaluation.class_names[rarest],
            mean=subject.mean_probabilities[rarest],
            rate=rates[rarest],
        )
    if evaluation.settings.compare and evaluation.difference(subject).outcome == "gain":
        yield Message("The best of many is partly luck, so confirm it with the final test on held-out rows.")


def _recall_and_precision(evaluation: Evaluation, subject: Candidate, baseline: Candidate) -> Message:
    def clear_outcome(measure: str) -> str | None:
        outcome = evaluation.difference(subject, baseline, measure).outcome
        return outcome if outcome in ("gain", "harm") else None

    def change(measure: str) -> Message:
        return Message("{old:.2f} to {new:.2f}", old=baseline.mean(measure), new=subject.mean(measure))

    if baseline.confusion[:, list(evaluation.scored)].any():
        template = _RECALL_AND_PRECISION[clear_outcome("recall"), clear_outcome("precision")]
    elif clear_outcome("recall") == "gain":
        template = Message("Recall rises ({recall}): without balancing, the model flags no row at all.")
    else:  # It cannot fall from 0.
        template = Message(
            "Recall does not clearly change ({recall}): without balancing, the model flags no row at all."
        )
    return Message(template, recall=change("recall"), precision=change("precision"))
