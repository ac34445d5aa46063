"""Defines `Answer`, the sentences and tables of an evaluation, which can be stored and shown without it."""

from dataclasses import dataclass
from typing import Any

from ..messages import Message, Text
from ..messages.message_json import text_from_json, text_to_json
from .evaluate import Evaluation
from .evaluation_text import SETTLE_FIRST, cautions, final_test_sentences, method_sentences, pr_auc_in_words
from .final_test import FinalTest
from .score_tables import TextTable, final_test_table, score_table, summary_table
from .verdict import Verdict

_TEXTS = ("headline", "claim", "advice", "score_meaning", "details", "test_text")
_TABLES = ("summary", "scores", "test_scores")


@dataclass(frozen=True, kw_only=True)
class Answer:
    headline: Text
    claim: Text
    advice: Text
    warnings: list[Text]
    summary: TextTable
    score_meaning: Text
    scores: TextTable
    details: Text
    test_text: Text
    """This and `test_scores` are empty if there was no final test."""
    test_scores: TextTable

    @classmethod
    def of(cls, evaluation: Evaluation, verdict: Verdict, test: FinalTest | None) -> "Answer":
        settle_first = SETTLE_FIRST if evaluation.guards.are_unsettled else None
        test_texts = [*(note.message for note in test.warnings), final_test_sentences(test)] if test else []
        return cls(
            headline=verdict.headline,
            claim=verdict.claim,
            advice=Message.join([settle_first, verdict.recommendation.sentence]),
            warnings=[note.message for note in cautions(evaluation)],
            summary=summary_table(evaluation, verdict.baseline),
            score_meaning=pr_auc_in_words(evaluation),
            scores=score_table(evaluation),
            details=Message.join([verdict.evidence, *verdict.details, method_sentences(evaluation)]),
            test_text=Message.join(test_texts),
            test_scores=final_test_table(test) if test else [],
        )

    def to_json(self) -> dict[str, Any]:
        texts = {name: text_to_json(getattr(self, name)) for name in _TEXTS}
        tables = {name: [list(map(text_to_json, row)) for row in getattr(self, name)] for name in _TABLES}
        return {**texts, **tables, "warnings": list(map(text_to_json, self.warnings))}

    @classmethod
    def from_json(cls, saved: Any) -> "Answer":
        """Rebuild the answer. Damaged data raises one of the errors that `text_from_json` names."""
        parts: dict[str, Any] = {name: text_from_json(saved[name]) for name in _TEXTS}
        parts |= {name: [list(map(text_from_json, row)) for row in saved[name]] for name in _TABLES}
        return cls(**parts, warnings=list(map(text_from_json, saved["warnings"])))
