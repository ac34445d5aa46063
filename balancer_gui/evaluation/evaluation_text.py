"""Writes an evaluation's text for every interface: warnings, verdict, threshold, method and final test."""

from decimal import ROUND_DOWN, Context

from ..engine.training.thresholds import Goal, Threshold
from ..messages import Message, Note, Text, in_quotes
from .candidates import Candidate
from .evaluate import Evaluation
from .final_test import FinalTest
from .verdict import Verdict, verdict_on

SETTLE_FIRST = Message("Settle the warnings first: until then, the scores may be too good.")


def cautions(evaluation: Evaluation) -> list[Note]:
    """Return the warnings to read before believing the scores."""
    return [*evaluation.guards.warnings, *(note for note in evaluation.notes if note.level == "warning")]


def verdict_paragraphs(evaluation: Evaluation, verdict: Verdict) -> list[Message]:
    advice = verdict.recommendation
    paragraphs = [
        *(note.message for note in cautions(evaluation)),
        Message.join([Message("{headline}.", headline=verdict.headline), verdict.claim, verdict.evidence]),
        Message.join(verdict.details),
        Message.join([advice.sentence, threshold_sentences(evaluation, advice.candidate)]),
    ]
    return list(filter(None, paragraphs))


def percent(share: float) -> str:
    """Format a share with three significant digits, or with two if it is under 10%."""
    return f"{100 * share:.{2 if share < 0.1 else 3}g}%"


def per_1000(count: float) -> str:
    return f"{count:,.0f}" if count >= 9.95 else f"{count:.2g}"


def raw_threshold_text(threshold: Threshold) -> str:
    """Format the raw threshold, rounded down: many rows may have just that value, and must be flagged."""
    return f"{float(Context(prec=3, rounding=ROUND_DOWN).create_decimal(repr(threshold.raw_value))):g}"


def false_alarms(cost: float) -> Message:
    return Message("{cost:{cost:.3r} false alarm|{cost:.3r} false alarms}", cost=cost)


def threshold_sentences(evaluation: Evaluation, candidate: Candidate) -> Message | None:
    if (threshold := evaluation.threshold_of(candidate)) is None or evaluation.rare_name is None:
        return None
    if candidate.is_near_chance:
        return Message("No cut-off is advised for a model that does little better than guessing.")
    goal = evaluation.settings.goal
    if goal.min_recall is not None:
        rule = Message(
            "Flag a row as {rare!q} when its calibrated risk is {risk} or more, to find at least {recall} of "
            "them."
        )
    elif goal.miss_cost is not None:
        rule = Message(
            "Flag a row as {rare!q} when its calibrated risk is {risk} or more, since a miss costs as much "
            "as {cost}."
        )
    else:
        rule = Message(
            "Flag a row as {rare!q} when its calibrated risk is {risk} or more, if a miss costs as much as "
            "{cost}, which is the ratio of the classes."
        )
    rule = Message(
        rule,
        rare=evaluation.rare_name,
        risk=percent(threshold.value),
        recall=percent(goal.min_recall or 0),
        cost=false_alarms(threshold.miss_cost),
    )
    effect = Message(
        "On the model's own scale, that is {raw}. "
        "Of 1,000 rows, it finds {found}, misses {missed}, and raises {alarms} false alarms.",
        raw=raw_threshold_text(threshold),
        found=per_1000(threshold.found),
        missed=per_1000(threshold.missed),
        alarms=per_1000(threshold.false_alarms),
    )
    return Message.join([rule, effect, recall_shortfall(goal, threshold)])


def recall_shortfall(goal: Goal, threshold: Threshold) -> Text:
    """Return a warning if the threshold misses the wanted recall, and otherwise empty text."""
    if goal.min_recall is None or threshold.recall >= goal.min_recall - 0.02:
        return ""
    return Message(
        "On other rows than it was chosen on, it finds only {recall:.0%}, so ask for more.",
        recall=threshold.recall,
    )


def threshold_key(evaluation: Evaluation) -> Text:
    """Explain the threshold's columns in the table of differences, if it has them."""
    if (threshold := evaluation.threshold_of(evaluation.baseline)) is None:
        return ""
    return Message(
        "The cut-off is a calibrated risk, and 'Raw' is the same on the model's own scale. "
        "Counts are per 1,000 rows, and the cost takes a miss as {cost}.",
        cost=false_alarms(threshold.miss_cost),
    )


def pr_auc_in_words(evaluation: Evaluation) -> Message:
    sizes = evaluation.baseline.confusion.sum(axis=1)
    return Message(
        "PR-AUC says how well the rows of a class come first when all are ranked by risk: "
        "1 is perfect, and guessing gives about {chance:.2r}.",
        chance=sizes[list(evaluation.scored)].mean() / sizes.sum(),
    )


def method_sentences(evaluation: Evaluation) -> Message:
    """Say how the scores were made, and add the notes that are not warnings."""
    folds = evaluation.folds
    scores = Message(
        "Scores averaged over the classes: mean ± standard deviation over {count} folds, with {model!l}."
        if evaluation.rare_name is None
        else "Scores for class {rare!q}: mean ± standard deviation over {count} folds, with {model!l}.",
        rare=evaluation.rare_name,
        count=len(folds.usable),
        model=evaluation.model.entry.title,
    )
    design = None
    if folds.in_time:
        design = Message(
            "Each is a stretch of time, in the file's order, and trains only on earlier rows."
            if evaluation.order_column is None
            else "Each is a stretch of time, by {column}, and trains only on earlier rows.",
            column=in_quotes(evaluation.order_column or ""),
        )
    elif folds.repeats > 1:
        design = Message(
            "They are {k} stratified folds, drawn {n} times.", k=folds.per_repeat, n=folds.repeats
        )
    baseline = verdict_on(evaluation).baseline
    sentences = [
        scores,
        design,
        Message("Steps are fitted inside each fold, and only real rows are scored."),
        Message("Differences are in PR-AUC, from {baseline!q}.", baseline=baseline.title),
        Message(
            "Their intervals are at 95%, with lower ends that allow for trying {count} ways."
            if evaluation.comparisons > 1
            else "Their intervals are at 95%.",
            count=evaluation.comparisons,
        ),
        Message("Recall, precision and F1 are with no cut-off chosen. For Brier, lower is better."),
    ]
    return Message.join([*sentences, *(note.message for note in evaluation.notes if note.level != "warning")])


def final_test_sentences(test: FinalTest) -> Message:
    evaluation = test.evaluation
    recipe = test.candidates[1]
    score = Message(
        "On the {rows:# held-out row|# held-out rows}, this recipe scores a PR-AUC of {score:.2f} "
        "(very likely {low:.2f} to {high:.2f}), where the folds gave {in_folds:.2f}.",
        rows=len(test.ids),
        score=recipe.scores.means["pr_auc"],
        low=recipe.pr_auc_interval[0],
        high=recipe.pr_auc_interval[1],
        in_folds=recipe.candidate.mean("pr_auc"),
    )
    difference = Message("It differs from no balancing by {amount}.", amount=recipe.difference.message)
    sentences = [score, difference] if evaluation.balancing else [score]
    if evaluation.rare_name is not None:
        counts = recipe.scores.confusion
        rare = evaluation.scored[0]
        hits = Message(
            "At a risk of {risk} or more, it finds {found} of the {total} rows of class {rare!q}, "
            "and raises {alarms:# false alarm|# false alarms}."
            if recipe.threshold and evaluation.settings.goal
            else "With no cut-off chosen, it finds {found} of the {total} rows of class {rare!q}, "
            "and raises {alarms:# false alarm|# false alarms}.",
            risk=recipe.threshold and percent(recipe.threshold.value),
            found=counts[rare, rare],
            total=counts[rare].sum(),
            rare=evaluation.rare_name,
            alarms=counts[:, rare].sum() - counts[rare, rare],
        )
        sentences.append(hits)
    return Message.join(sentences)


def final_test_method(test: FinalTest) -> Message:
    wilson = Message(
        "Recall and precision are at the chosen cut-off, with Wilson's 95% intervals for two classes."
        if test.evaluation.settings.goal
        else "Recall and precision are with no cut-off chosen, with Wilson's 95% intervals for two classes."
    )
    bootstrap = Message(
        "Those of PR-AUC come from drawing the test rows {count} times, the same for every model.",
        count=test.resamples,
    )
    remarks = [note.message for note in test.notes if note.level != "warning"]
    return Message.join([wilson, bootstrap, *remarks])
