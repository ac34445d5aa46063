"""Writes an evaluation's text for every interface: warnings, verdict, threshold, method and final test."""

from decimal import ROUND_DOWN, Context

from ..engine.training.thresholds import Goal, Threshold
from ..messages import Message, Note, Text, in_quotes, number_text
from .candidates import Candidate
from .evaluate import Evaluation
from .final_test import FinalTest
from .verdict import Verdict, verdict_on

SETTLE_FIRST = Message("Fix the warnings first, because the scores may look better than they are.")
_SHARE_TOLERANCE = 0.2
"""The share of flagged rows may differ from the wanted share by this part of it."""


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


def percent(share: float) -> Message:
    """Format a share with three significant digits, or with two if it is under 10%."""
    return Message("{percent}%", percent=number_text(100 * share, ".2g" if share < 0.1 else ".3g"))


def per_1000(count: float) -> Message:
    return number_text(count, ",.0f" if count >= 9.95 else ".2g")


def _rounded_count(count: float) -> float:
    return round(count) if count >= 9.95 else float(f"{count:.2g}")


def raw_threshold_text(threshold: Threshold) -> Message:
    """Format the raw threshold, rounded down: many rows may have just that value, and must be flagged."""
    return number_text(
        float(Context(prec=3, rounding=ROUND_DOWN).create_decimal(repr(threshold.raw_value))), "g"
    )


def false_alarms(cost: float) -> Message:
    return Message("{cost:{cost:.3r} false alarm|{cost:.3r} false alarms}", cost=cost)


def threshold_sentences(evaluation: Evaluation, candidate: Candidate) -> Message | None:
    if (threshold := evaluation.threshold_of(candidate)) is None or evaluation.rare_name is None:
        return None
    if candidate.is_near_chance:
        return Message(
            "No threshold is recommended, because the model is only a little better than guessing."
        )
    goal = evaluation.settings.goal
    if goal.flag_share is not None:
        rule = Message(
            "To flag about {share} of the rows, flag a row as {rare!q} if its calibrated probability is "
            "{risk} or more."
        )
    elif goal.min_recall is not None:
        rule = Message(
            "To reach a recall of {recall}, flag a row as {rare!q} if its calibrated probability is {risk} "
            "or more."
        )
    elif goal.miss_cost is not None:
        rule = Message(
            "A missed row costs as much as {cost}, so flag a row as {rare!q} if its calibrated probability "
            "is {risk} or more."
        )
    else:
        rule = Message(
            "Flag a row as {rare!q} if its calibrated probability is {risk} or more. This assumes that a "
            "missed row costs as much as {cost}, which is the ratio of the class sizes."
        )
    rule = Message(
        rule,
        rare=evaluation.rare_name,
        risk=percent(threshold.value),
        recall=percent(goal.min_recall or 0),
        share=percent(goal.flag_share or 0),
        cost=false_alarms(threshold.miss_cost),
    )
    effect = Message(
        "Before calibration, this threshold is {raw}. Per 1,000 rows, expect {found} found, {missed} "
        "missed and {alarms}.",
        raw=raw_threshold_text(threshold),
        found=per_1000(threshold.found),
        missed=per_1000(threshold.missed),
        alarms=false_alarms(_rounded_count(threshold.false_alarms)),
    )
    return Message.join([rule, effect, goal_shortfall(goal, threshold)])


def goal_shortfall(goal: Goal, threshold: Threshold) -> Text:
    """Return a warning if the threshold misses the wanted recall or share, and otherwise empty text."""
    if goal.flag_share is not None:
        if abs(threshold.flagged_share - goal.flag_share) <= _SHARE_TOLERANCE * goal.flag_share:
            return ""
        return Message(
            "In cross-validation, this threshold flags {actual} of the rows instead of {wanted}.",
            actual=percent(threshold.flagged_share),
            wanted=percent(goal.flag_share),
        )
    if goal.min_recall is None or threshold.recall >= goal.min_recall - 0.02:
        return ""
    return Message(
        "In cross-validation, this threshold reaches a recall of only {recall:.0%}. Set a higher minimum "
        "recall.",
        recall=threshold.recall,
    )


def threshold_key(evaluation: Evaluation) -> Text:
    """Explain the threshold's columns in the table of differences, if it has them."""
    if (threshold := evaluation.threshold_of(evaluation.baseline)) is None:
        return ""
    return Message(
        "The threshold is a calibrated probability, and the raw threshold is its value before calibration. "
        "The counts and the cost are per 1,000 rows, and a missed row costs as much as {cost}.",
        cost=false_alarms(threshold.miss_cost),
    )


def pr_auc_in_words(evaluation: Evaluation) -> Message:
    sizes = evaluation.baseline.confusion.sum(axis=1)
    return Message(
        "PR-AUC (average precision) measures how well the model finds the rows of a class. A perfect model "
        "scores 1, and guessing scores about {chance:.2r}.",
        chance=sizes[list(evaluation.scored)].mean() / sizes.sum(),
    )


def method_sentences(evaluation: Evaluation) -> Message:
    """Say how the scores were made, and add the notes that are not warnings."""
    folds = evaluation.folds
    scores = Message(
        "The model is {model!l}. Each score is averaged over the classes, and is shown as the mean ± "
        "standard deviation of {count} folds."
        if evaluation.rare_name is None
        else "The model is {model!l}. Each score is for class {rare!q}, and is shown as the mean ± "
        "standard deviation of {count} folds.",
        rare=evaluation.rare_name,
        count=len(folds.usable),
        model=evaluation.model.entry.title,
    )
    design = None
    if folds.in_time:
        design = Message(
            "The folds follow the order of the file, and each model is trained only on earlier rows."
            if evaluation.order_column is None
            else "The folds follow the order of {column}, and each model is trained only on earlier rows.",
            column=in_quotes(evaluation.order_column or ""),
        )
    elif folds.repeats > 1:
        design = Message(
            "Stratified {k}-fold cross-validation was repeated {n} times.",
            k=folds.per_repeat,
            n=folds.repeats,
        )
    baseline = verdict_on(evaluation).baseline
    adjusted = Message("The lower limits are adjusted for {count} comparisons.", count=evaluation.comparisons)
    sentences = [
        scores,
        design,
        Message("The steps are fitted separately in each fold, and only real rows are scored."),
        Message(
            "Each difference is the change in PR-AUC from {baseline!q}, with its 95% confidence interval.",
            baseline=baseline.title,
        ),
        adjusted if evaluation.comparisons > 1 else None,
        Message(
            "Recall, precision and F1 use each method's default threshold. A lower Brier score is better."
        ),
    ]
    return Message.join([*sentences, *(note.message for note in evaluation.notes if note.level != "warning")])


def final_test_sentences(test: FinalTest) -> Message:
    evaluation = test.evaluation
    recipe = test.candidates[1]
    score = Message(
        "On the {rows:# test row|# test rows}, this recipe has a PR-AUC of {score:.2f} (95% confidence "
        "interval {low:.2f} to {high:.2f}). In cross-validation, it had {in_folds:.2f}.",
        rows=len(test.ids),
        score=recipe.scores.means["pr_auc"],
        low=recipe.pr_auc_interval[0],
        high=recipe.pr_auc_interval[1],
        in_folds=recipe.candidate.mean("pr_auc"),
    )
    difference = Message("The difference from no balancing is {amount}.", amount=recipe.difference.message)
    sentences = [score, difference] if evaluation.balancing else [score]
    if evaluation.rare_name is not None:
        counts = recipe.scores.confusion
        rare = evaluation.scored[0]
        hits = Message(
            "With a threshold of {risk}, the model finds {found} of {total:# row|# rows} of class {rare!q} "
            "and gives {alarms:# false alarm|# false alarms}."
            if recipe.threshold and evaluation.settings.goal
            else "With its default threshold, the model finds {found} of {total:# row|# rows} of class "
            "{rare!q} and gives {alarms:# false alarm|# false alarms}.",
            risk=recipe.threshold and percent(recipe.threshold.value),
            found=counts[rare, rare],
            total=counts[rare].sum(),
            rare=evaluation.rare_name,
            alarms=counts[:, rare].sum() - counts[rare, rare],
        )
        sentences.append(hits)
        if wanted := evaluation.settings.goal.flag_share:
            flagged = Message(
                "It flags {actual} of the test rows, and the goal was {wanted}.",
                actual=percent(counts[:, rare].sum() / counts.sum()),
                wanted=percent(wanted),
            )
            sentences.append(flagged)
    return Message.join(sentences)


def final_test_method(test: FinalTest) -> Message:
    wilson = Message(
        "Recall and precision use the chosen threshold. For two classes, they have 95% Wilson confidence "
        "intervals."
        if test.evaluation.settings.goal
        else "Recall and precision use each method's default threshold. For two classes, they have 95% "
        "Wilson confidence intervals."
    )
    bootstrap = Message(
        "The intervals for PR-AUC come from {count} bootstrap samples of the test rows.",
        count=test.resamples,
    )
    remarks = [note.message for note in test.notes if note.level != "warning"]
    return Message.join([wilson, bootstrap, *remarks])
