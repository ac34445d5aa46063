"""Defines all that Balancer says to people: messages, notes, and refusals (errors that they can fix).

Code makes a `Message` from an English template and named values. Only the window, the command line and the
report turn it into text, with `str` or `tr`. Whatever is stored or exported uses `english`.
"""

from .message import MOST_LISTED, Message, ShortList, Text, english, tr
from .names import found_by, in_quotes, shortened, shortened_apart
from .notes import PLAIN, Level, Note, Remedy, Tally, as_note, merged
from .phrases import counted, listed, quoted
from .refusals import Refusal, UnknownColumns
from .shell_quoting import command_line
from .tracebacks import place_of

__all__ = [
    "MOST_LISTED",
    "PLAIN",
    "Level",
    "Message",
    "Note",
    "Refusal",
    "Remedy",
    "ShortList",
    "Tally",
    "Text",
    "UnknownColumns",
    "as_note",
    "command_line",
    "counted",
    "english",
    "found_by",
    "in_quotes",
    "listed",
    "merged",
    "place_of",
    "quoted",
    "shortened",
    "shortened_apart",
    "tr",
]
