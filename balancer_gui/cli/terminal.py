"""Prints notes, tables, JSON, plugins' tracebacks and a progress bar on the terminal."""

import faulthandler
import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

from ..engine.plugins.faults import log
from ..messages import Message, Note, Text, tr
from ..numerics.progress import Progress

_BY_LEVEL = {
    "question": Message("question: {text}"),
    "error": Message("error: {text}"),
    "warning": Message("warning: {text}"),
    "advice": Message("advice: {text}"),
    "info": Message("note: {text}"),
}


def print_error(text: Text) -> None:
    print(_escaped(text), file=sys.stderr)


def print_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        print_error(Message(_BY_LEVEL[note.level], text=note.with_flags()))


def print_json(value: object) -> None:
    """Print JSON. It is for programs, so its messages are in English whatever the language."""
    print(json.dumps(value, indent=2, default=lambda message: message.english))


def print_paragraph(text: Text) -> None:
    print(f"\n{_escaped(text)}")


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[_escaped(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress(forewarn=_forewarning(print_error))
        return
    from tqdm import tqdm

    done = tr("{percent}%", percent="{percentage:3.0f}")
    layout = "{desc} " + done + "|{bar}| " + tr("{time} left", time="{remaining}")
    with tqdm(total=1.0, leave=False, delay=0.3, miniters=0, bar_format=layout) as bar:

        def report(share: float, label: Text) -> None:
            bar.set_description_str(str(label), refresh=False)
            bar.update(max(share - bar.n, 0))

        yield Progress(report, forewarn=_forewarning(lambda text: bar.write(_escaped(text), sys.stderr)))


@contextmanager
def showing_faults(with_tracebacks: bool) -> Iterator[None]:
    """Print plugins' tracebacks if asked, and always a native crash's, as nothing else names the plugin."""
    with ExitStack() as undo:
        if with_tracebacks:
            log.addHandler(handler := _Tracebacks())
            undo.callback(log.removeHandler, handler)
        if not faulthandler.is_enabled():
            # This fails if errors go to something that is not a file.
            with suppress(OSError, RuntimeError, AttributeError):
                faulthandler.enable()
                undo.callback(faulthandler.disable)
        yield


class _Tracebacks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in self.format(record).split("\n"):
            print_error(line)


def _forewarning(write: Callable[[str], None]) -> Callable[[Message], None]:
    """Return a function that writes each warning once, however many folds or classes bring it up."""
    return cache(lambda sentence: write(tr("note: {warning} Press Ctrl+C to stop.", warning=sentence)))


def _escaped(text: object) -> str:
    """Escape control characters, so that a table's text cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(text))
