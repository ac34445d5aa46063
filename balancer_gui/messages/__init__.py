"""Defines all that Balancer says to people: messages, notes, and refusals (errors that they can fix).

Code makes a `Message` from an English template and named values. Only the window, the command line and the
report turn it into text, with `str` or `tr`. Whatever is stored or exported uses `english`.
"""

from .collation import alphabetical
from .message import MOST_LISTED, Message, ShortList, Text, english, number_text, tr
from .names import found_by, in_quotes, shortened, shortened_apart
from .notes import PLAIN, Level, Note, Remedy, Tally, as_note, merged
from .number_format import localised, plain_numbers, read_number
from .phrases import counted, date_text, listed, quoted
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
    "alphabetical",
    "as_note",
    "command_line",
    "counted",
    "date_text",
    "english",
    "found_by",
    "in_quotes",
    "listed",
    "localised",
    "merged",
    "number_text",
    "place_of",
    "plain_numbers",
    "quoted",
    "read_number",
    "shortened",
    "shortened_apart",
    "tr",
]
