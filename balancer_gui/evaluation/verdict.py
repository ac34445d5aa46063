"""What the scores amount to."""

from dataclasses import dataclass

from ..messages import in_sentence, listed, quoted
from .candidates import Candidate
from .evaluate import Evaluation
from .recommendation import Recommendation, recommendation_for
from .scores import Difference, Judgement, signed

HEADLINES: dict[Judgement, str] = {
    "gain": "It helps",
    "harm": "It does harm",
    "no_useful_gain": "No useful gain",
    "cannot_tell": "Cannot tell",
}
_CLAIMS: dict[Judgement, str] = {
    "gain": "{subject} helps to {task}.",
    "harm": "{subject} makes it harder to {task}.",
    "no_useful_gain": "{subject} does not really help to {task}.",
    "cannot_tell": "these rows do not show whether {subject} helps to {task}.",
}
_COMPARED: dict[Judgement, str] = {
    "gain": "{subject} helps to {task}. It is the best clear gain among {count} ways of balancing.",
    "harm": "all {count} ways of balancing make it harder to {task}.",
    "no_useful_gain": "none of {count} ways of balancing really helps to {task}.",
    "cannot_tell": "none of {count} ways of balancing clearly helps to {task}, "
    "but these rows do not rule out that {subject} does.",
}
_MOVES: dict[Judgement, str] = {
    "gain": "PR-AUC rises from {before:.3f} to {after:.3f}",
    "harm": "PR-AUC does not rise but falls, from {before:.3f} to {after:.3f}",
    "no_useful_gain": "PR-AUC does not rise usefully: it goes from {before:.3f} to {after:.3f}",
    "cannot_tell": "PR-AUC goes from {before:.3f} to {after:.3f}, which could be chance",
}


@dataclass(frozen=True)
class Verdict:
    difference: Difference
    """In PR-AUC, of `subject` from `baseline`."""
    subject: Candidate
    baseline: Candidate
    claim: str
    evidence: str
    details: tuple[str, ...]
    recommendation: Recommendation

    @property
    def outcome(self) -> Judgement:
        return self.difference.outcome

    @property
    def headline(self) -> str:
        return HEADLINES[self.outcome]


def verdict_on(evaluation: Evaluation) -> Verdict:
    compares = evaluation.settings.compare
    subject, baseline, name = _best(evaluation) if compares else _judged(evaluation)
    difference, rare = evaluation.difference(subject, baseline), evaluation.rare_name
    task = "tell the classes apart" if rare is None else f"pick out the rows of class {quoted([rare])}"
    found = (_COMPARED if compares else _CLAIMS)[difference.outcome].format(
        subject=name, task=task, count=evaluation.tried
    )
    claim = f"With {evaluation.model.name} as the model, {found}"
    evidence = evidence_for(evaluation, subject, baseline)
    if subject.plan.trains_like(baseline.plan) and not compares:
        claim = "The recipe has no balancing or normalising to judge, so it scores the same as no balancing."
        evidence = f"With {evaluation.model.name} as the model, PR-AUC is {subject.mean('pr_auc'):.3f}."
    if subject.only_guesses and baseline.only_guesses:
        claim += " The model is little better than guessing: what it is given says little about the class."
    details = _details(evaluation, subject, baseline)
    recommendation = recommendation_for(evaluation, subject, baseline, difference)
    return Verdict(difference, subject, baseline, claim, evidence, tuple(details), recommendation)


def evidence_for(evaluation: Evaluation, subject: Candidate, baseline: Candidate) -> str:
    difference = evaluation.difference(subject, baseline)
    moves = _MOVES[difference.outcome].format(before=baseline.mean("pr_auc"), after=subject.mean("pr_auc"))
    return (
        f"With {_name_of(subject)}, {moves}. That is {signed(difference.mean)} from "
        f"{baseline_name(baseline)} (very likely {signed(difference.low)} to {signed(difference.high)})."
    )


def baseline_name(baseline: Candidate) -> str:
    """Name what a difference is measured from, for use inside a sentence."""
    return f"'{baseline.title}'"


def _judged(evaluation: Evaluation) -> tuple[Candidate, Candidate, str]:
    """The balancing. But where there is none, or the normalisers lower the score, the recipe as a whole."""
    none, recipe, *_, untouched = evaluation.candidates
    normalising = evaluation.normalising_difference
    if normalising is None or (evaluation.balancing and not normalising.likely_harms):
        return recipe, none, _in_words(evaluation.balancing, "balancing")
    return recipe, untouched, _in_words((*evaluation.normalising, *evaluation.balancing), "the recipe")


def _best(evaluation: Evaluation) -> tuple[Candidate, Candidate, str]:
    """The highest clear gain, or else the highest that might be one."""
    order = ("gain", "cannot_tell", "no_useful_gain", "harm")
    others = [one for one in evaluation.candidates if one is not evaluation.baseline]
    best = min(others, key=lambda one: order.index(evaluation.difference(one).outcome))
    return best, evaluation.baseline, "weighting the classes" if best.plan.weighted else _name_of(best)


def _name_of(candidate: Candidate) -> str:
    is_ours = candidate.name in ("none", "recipe", "class_weights", "threshold", "untouched")
    return in_sentence(candidate.title) if is_ours else candidate.title


def _in_words(titles: tuple[str, ...], several: str) -> str:
    return titles[0] if len(titles) == 1 else f"{several} ({listed(titles)})"


def _details(evaluation: Evaluation, subject: Candidate, baseline: Candidate) -> list[str]:
    none, sentences = evaluation.baseline, []

    def moved(measure: str, title: str) -> str:
        outcome = evaluation.difference(subject, baseline, measure).outcome
        verb = {"gain": "rises", "harm": "falls"}.get(outcome, "does not clearly change")
        return f"{title} {verb} ({baseline.mean(measure):.2f} to {subject.mean(measure):.2f})"

    if evaluation.balancing and not evaluation.settings.compare:
        if baseline.confusion[:, list(evaluation.scored)].any():
            sentences.append(f"{moved('recall', 'Recall')} and {moved('precision', 'precision')}.")
        else:
            sentences.append(
                f"{moved('recall', 'Recall')}: without balancing, the model flags no row at all."
            )
        if threshold := evaluation.named("threshold"):
            sentences.append(
                "Only moving the threshold, with no new rows, gives a recall of "
                f"{threshold.mean('recall'):.2f} and a precision of {threshold.mean('precision'):.2f}."
            )
        if normalising := evaluation.normalising_difference:
            after = none.mean("pr_auc")
            moves = _MOVES[normalising.outcome].format(before=after - normalising.mean, after=after)
            sentences.append(f"With only {listed(evaluation.normalising)}, {moves}.")
    rates = subject.confusion.sum(axis=1) / subject.confusion.sum()
    small = min(evaluation.scored, key=lambda label: rates[label] or 1)
    if (given := subject.mean_probabilities[small]) > 1.1 * max(rates[small], none.mean_probabilities[small]):
        sentences.append(
            "Balancing inflates the probabilities: the model gives "
            f"{quoted([evaluation.class_names[small]])} {given:.1%} on average, where the true rate is "
            f"{rates[small]:.1%}. Calibrate them before reading them as risks."
        )
    if evaluation.settings.compare and evaluation.difference(subject).outcome == "gain":
        sentences.append(
            "The best of many is partly luck, so confirm it with the final test on held-out rows."
        )
    return sentences
