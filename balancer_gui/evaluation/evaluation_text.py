"""The sentences that go with a verdict."""

from decimal import ROUND_DOWN, Context

from ..engine.training.thresholds import CutOff, Goal
from ..messages import Note, counted, quoted, rounded
from .candidates import Candidate
from .evaluate import Evaluation
from .final_test import FinalTest
from .verdict import Verdict, baseline_name, verdict_on

SETTLE_FIRST = "Settle the warnings first: until then, the scores may be too good."


def cautions(evaluation: Evaluation) -> list[Note]:
    """What to know before believing the scores."""
    return [*evaluation.guards.warnings, *(note for note in evaluation.notes if note.level == "warning")]


def verdict_paragraphs(evaluation: Evaluation, verdict: Verdict) -> list[str]:
    advice = verdict.recommendation
    paragraphs = [
        *(note.text for note in cautions(evaluation)),
        f"{verdict.headline}. {verdict.claim} {verdict.evidence}",
        " ".join(verdict.details),
        f"{advice.sentence} {cut_off_sentences(evaluation, advice.candidate)}".strip(),
    ]
    return list(filter(None, paragraphs))


def percent(share: float) -> str:
    """Small risks keep two digits."""
    return f"{rounded(100 * share, 2 if share < 0.1 else 3)}%"


def per_1000(count: float) -> str:
    return f"{count:,.0f}" if count >= 9.95 or not count else rounded(count, 2)


def cut_off_sentences(evaluation: Evaluation, candidate: Candidate) -> str:
    if (cut_off := evaluation.cut_off(candidate)) is None or evaluation.rare_name is None:
        return ""
    goal, cost = evaluation.settings.goal, counted_cost(cut_off.miss_cost)
    if goal.min_recall is not None:
        reason = f"to find at least {percent(goal.min_recall)} of them"
    elif goal.miss_cost is not None:
        reason = f"since a miss costs as much as {cost}"
    else:
        reason = f"if a miss costs as much as {cost}, which is the ratio of the classes"
    if candidate.only_guesses:
        return "No cut-off is advised for a model that does little better than guessing."
    sentences = [
        f"Flag a row as {quoted([evaluation.rare_name])} when its calibrated risk is "
        f"{percent(cut_off.value)} "
        f"or more, {reason}. On the model's own scale, that is {own_scale(cut_off)}.",
        f"Of 1,000 rows, it finds {per_1000(cut_off.found)}, misses {per_1000(cut_off.missed)}, "
        f"and raises {per_1000(cut_off.false_alarms)} false alarms.",
        shortfall(goal, cut_off),
    ]
    return " ".join(filter(None, sentences))


def own_scale(cut_off: CutOff) -> str:
    """Rounded down, since many rows may have just that answer, and must still be flagged."""
    return f"{float(Context(prec=3, rounding=ROUND_DOWN).create_decimal(repr(cut_off.raw_value))):g}"


def shortfall(goal: Goal, cut_off: CutOff) -> str:
    if goal.min_recall is None or cut_off.recall >= goal.min_recall - 0.02:
        return ""
    return f"On other rows than it was chosen on, it finds only {cut_off.recall:.0%}, so ask for more."


def cut_off_key(evaluation: Evaluation) -> str:
    """For the table of differences."""
    if (cut_off := evaluation.cut_off(evaluation.baseline)) is None:
        return ""
    return (
        "The cut-off is a calibrated risk, and 'Raw' is the same on the model's own scale. "
        f"Counts are per 1,000 rows, and the cost takes a miss as {counted_cost(cut_off.miss_cost)}."
    )


def pr_auc_in_words(evaluation: Evaluation) -> str:
    sizes = evaluation.baseline.confusion.sum(axis=1)
    guess = sizes[list(evaluation.scored)].mean() / sizes.sum()
    return (
        "PR-AUC says how well the rows of a class come first when all are ranked by risk: "
        f"1 is perfect, and guessing gives about {rounded(guess, 2)}."
    )


def counted_cost(cost: float) -> str:
    return f"{rounded(cost, 3)} false {'alarm' if cost == 1 else 'alarms'}"


def method_sentences(evaluation: Evaluation) -> str:
    """How the scores were made, with the notes that are no warnings."""
    folds, rare = evaluation.folds, evaluation.rare_name
    subject = "averaged over the classes" if rare is None else f"for class {quoted([rare])}"
    if folds.in_time:
        how = f"Each is a stretch of time, {evaluation.order_words}, and trains only on earlier rows."
    elif folds.repeats > 1:
        how = f"They are {folds.count} stratified folds, drawn {folds.repeats} times."
    else:
        how = ""
    allowing = (
        f", with lower ends that allow for trying {evaluation.tried} ways" if evaluation.tried > 1 else ""
    )
    sentences = [
        f"Scores {subject}: mean ± standard deviation over {len(folds.each)} folds, "
        f"with {evaluation.model.name}.",
        how,
        "Steps are fitted inside each fold, and only real rows are scored.",
        f"Differences are in PR-AUC, from {baseline_name(verdict_on(evaluation).baseline)}. "
        f"Their intervals are at 95%{allowing}.",
        "Recall, precision and F1 are with no cut-off chosen. For Brier, lower is better.",
        *(note.text for note in evaluation.notes if note.level != "warning"),
    ]
    return " ".join(filter(None, sentences))


def final_test_sentences(test: FinalTest) -> str:
    own, evaluation = test.candidates[1], test.evaluation
    low, high = own.pr_auc_interval
    sentences = [
        f"On the {counted(len(test.ids), 'held-out row')}, this recipe scores a PR-AUC of "
        f"{own.scores.means['pr_auc']:.2f} (very likely {low:.2f} to {high:.2f}), "
        f"where the folds gave {own.candidate.mean('pr_auc'):.2f}."
    ]
    if evaluation.balancing:
        sentences.append(f"It differs from no balancing by {own.difference}.")
    if evaluation.rare_name is not None:
        counts, rare = own.scores.confusion, evaluation.scored[0]
        found, at = counts[rare, rare], "With no cut-off chosen"
        if own.cut_off and evaluation.settings.goal:
            at = f"At a risk of {percent(own.cut_off.value)} or more"
        sentences.append(
            f"{at}, it finds {found:,} of the {counts[rare].sum():,} rows of class "
            f"{quoted([evaluation.rare_name])}, "
            f"and raises {counted(counts[:, rare].sum() - found, 'false alarm')}."
        )
    return " ".join(sentences)


def final_test_method(test: FinalTest) -> str:
    at = "at the chosen cut-off" if test.evaluation.settings.goal else "with no cut-off chosen"
    sentences = [
        f"Recall and precision are {at}, with Wilson's 95% intervals for two classes.",
        f"Those of PR-AUC come from drawing the test rows {test.resamples:,} times, "
        "the same for every model.",
        *(note.text for note in test.notes if note.level != "warning"),
    ]
    return " ".join(sentences)
