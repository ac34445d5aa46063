"""Checks the flags of `train` and `predict`, and prints a trained model."""

from argparse import Namespace

from ..messages import Message, Refusal, number_text
from ..prediction.model_file import ModelFacts
from ..prediction.prediction_text import NOT_CAUSES, drivers_of, model_sentences, tree_rows
from ..prediction.scoring import MOST_REASONS, ScoringSettings
from .from_flags import bad_value
from .terminal import print_paragraph, print_table


def scoring_settings_from(flags: Namespace) -> ScoringSettings:
    if flags.top is not None and not (flags.top.isdecimal() and int(flags.top[:19]) > 0):
        raise bad_value("--top", flags.top, Message("Use a whole number above 0, such as 300."))
    if flags.reasons not in map(str, range(MOST_REASONS + 1)):
        advice = Message("Use a whole number from 0 to {most}.", most=MOST_REASONS)
        raise bad_value("--reasons", flags.reasons, advice)
    if flags.only_risk and flags.reasons != "0":
        raise Refusal.of(
            "flags_conflict", "--only-risk leaves out the reasons. Remove it, or remove --reasons."
        )
    top = None if flags.top is None else int(flags.top[:19])
    return ScoringSettings(top, int(flags.reasons), flags.keep, flags.only_unlabelled, flags.only_risk)


def show_model(facts: ModelFacts) -> None:
    print_paragraph(Message.join(model_sentences(facts)))
    if drivers := drivers_of(facts):
        print()
        header = (Message("What drives the predictions"), Message("Fall in PR-AUC when shuffled"))
        print_table(
            [header, *((column.name, number_text(column.importance or 0, ".3f")) for column in drivers)]
        )
        print_paragraph(NOT_CAUSES)
    if facts.tree:
        print()
        rows = [("  " * row.depth + str(row.condition), row.outcome) for row in tree_rows(facts)]
        print_table([(Message("Decision tree"), Message("Training rows")), *rows])
