"""Describes a saved model and a finished scoring, in sentences and as JSON."""

from dataclasses import dataclass
from typing import Any

from ..messages import Message
from .model_file import InputColumn, ModelFacts, TreeLine
from .scoring import Scoring

NOT_CAUSES = Message("These columns, and a row's reasons, are associations in the training rows, not causes.")
_MOST_DRIVERS = 8


def model_sentences(facts: ModelFacts) -> list[Message]:
    scores = facts.scores
    trained = Message(
        "{title} predicts {target!q}. It was trained with class weights on {rows:# row|# rows} of {table}."
        if facts.weighted
        else "{title} predicts {target!q}. It was trained on {rows:# row|# rows} of {table}.",
        title=Message(facts.title),
        target=facts.target,
        rows=facts.trained_rows,
        table=facts.trained_on,
    )
    quality = Message(
        "In {folds}-fold cross-validation, its PR-AUC is {pr_auc:.3f} and its ROC-AUC is {roc_auc:.3f}.",
        folds=scores.folds,
        pr_auc=scores.pr_auc,
        roc_auc=scores.roc_auc,
    )
    if facts.decision is None:
        return [trained, quality]
    threshold = Message(
        "It flags a row as {rare!q} if the risk is {threshold:.1%} or more. Expect it to flag {share:.1%} of "
        "the rows, to find {recall:.0%} of that class, and to be right in {precision:.0%} of its flags.",
        rare=str(facts.classes[facts.decision.rare]),
        threshold=facts.decision.threshold,
        share=scores.flagged_share or 0,
        recall=scores.recall,
        precision=scores.precision,
    )
    return [trained, quality, threshold]


def drivers_of(facts: ModelFacts) -> list[InputColumn]:
    """Return the columns whose shuffling lowers the score most."""
    useful = [column for column in facts.inputs if (column.importance or 0) >= 0.0005]
    return sorted(useful, key=lambda column: -(column.importance or 0))[:_MOST_DRIVERS]


@dataclass(frozen=True)
class TreeRow:
    depth: int
    condition: Message
    share: float
    """This is the share of the minority class, or with more classes, of the node's largest class."""
    outcome: Message


def tree_rows(facts: ModelFacts) -> list[TreeRow]:
    rows = []
    for line in facts.tree:
        label = facts.decision.rare if facts.decision else line.counts.index(max(line.counts))
        count = sum(line.counts)
        share = line.counts[label] / max(count, 1)
        template = Message("{share:.0%} {label!q} of {count}")
        outcome = Message(template, share=share, label=str(facts.classes[label]), count=count)
        rows.append(TreeRow(line.depth, _condition_of(line), share, outcome))
    return rows


def _condition_of(line: TreeLine) -> Message:
    if not line.relation:
        return Message("All rows")
    if line.relation in ("<=", ">") and isinstance(line.value, float):
        template = Message("{column} ≤ {value:.10g}" if line.relation == "<=" else "{column} > {value:.10g}")
    elif line.relation == "is":
        template = Message("{column} is missing" if line.value is None else "{column} is {value}")
    elif line.relation == "is not":
        template = Message("{column} is not missing" if line.value is None else "{column} is not {value}")
    else:
        template = Message("Some values of {column}")
    return Message(template, column=line.column, value=line.value)


def model_json(facts: ModelFacts) -> dict[str, Any]:
    measured = [column for column in facts.inputs if column.importance is not None]
    return {
        "model": facts.model,
        "rows": facts.trained_rows,
        "target": facts.target,
        "classes": list(facts.classes),
        "threshold": facts.decision and facts.decision.threshold,
        "scores": facts.scores.model_dump(),
        "importance": {column.name: column.importance for column in measured},
    }


def scoring_sentences(scoring: Scoring, file: str) -> list[Message]:
    facts = scoring.saved.facts
    template = Message(
        "Wrote the {count:# riskiest row|# riskiest rows} to {file}."
        if scoring.settings.top
        else "Wrote {count:# row|# rows} to {file}."
    )
    sentences = [Message(template, count=scoring.written_count, file=file)]
    if facts.decision:
        rare = str(facts.classes[facts.decision.rare])
        flagged = Message("{count} of them {count:is|are} flagged as {rare!q}.")
        sentences.append(Message(flagged, count=scoring.flagged_count, rare=rare))
    if checked := scoring.scores():
        rows, scores = checked
        template = Message(
            "On {rows:# row|# rows} with a known class, PR-AUC is {pr_auc:.3f}, ROC-AUC is {roc_auc:.3f}, "
            "recall is {recall:.0%} and precision is {precision:.0%}."
        )
        sentences.append(Message(template, rows=rows, **scores.means))
    return sentences


def scoring_json(scoring: Scoring) -> dict[str, Any]:
    scores = None
    if checked := scoring.scores():
        rows, found = checked
        scores = {"rows": rows} | {
            name: found.means[name] for name in ("pr_auc", "roc_auc", "recall", "precision")
        }
    flagged = scoring.flagged_count if scoring.saved.facts.decision else None
    return {"rows": scoring.row_count, "written": scoring.written_count, "flagged": flagged, "scores": scores}
