"""Quotes command-line arguments so that they can be pasted into sh or cmd.exe."""

import os
import re
import shlex


def command_line(*words: str) -> str:
    """Join the words for sh, or on Windows for cmd.exe. Double quotes mean the same in most shells."""
    spelled = _cmd_word if os.name == "nt" else _sh_word
    return " ".join(word if re.fullmatch(r"[\w=.:/+-]+", word) else spelled(word) for word in words)


def _sh_word(word: str) -> str:
    if re.search(r"[$`]|![^=\s]|\\\\", word):  # sh reads these even in double quotes.
        return shlex.quote(word)
    return _in_double_quotes(word, r"\"")


def _cmd_word(word: str) -> str:
    """Quote for cmd.exe, which takes & after \\" for a new command, and expands %NAME% even in quotes."""
    spelled = _in_double_quotes(word, '""')
    return re.sub(r'[%"^&|<>()]', r"^\g<0>", spelled) if word.count("%") > 1 else spelled


def _in_double_quotes(text: str, inner_quote: str) -> str:
    escaped = re.sub(r'(\\*)("|\Z)', lambda match: 2 * match[1] + (match[2] and inner_quote), text)
    return f'"{escaped}"'
