"""Notes, tables and progress on a terminal."""

import faulthandler
import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

from ..engine.plugins.faults import log
from ..messages import Message, Note, Text
from ..numerics.progress import Progress


def tell(text: str) -> None:
    print(_harmless(text), file=sys.stderr)


def tell_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        tell(f"{'note' if note.level == 'info' else note.level}: {note.with_flags()}")


def print_json(value: object) -> None:
    """JSON is for programs, so its messages are in English whatever the language."""
    print(json.dumps(value, indent=2, default=lambda message: message.english))


def print_paragraph(text: str) -> None:
    print(f"\n{_harmless(text)}")


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[_harmless(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress(forewarn=_forewarning(tell))
        return
    from tqdm import tqdm

    with tqdm(
        total=1.0, leave=False, delay=0.3, miniters=0, bar_format="{desc} {percentage:3.0f}%|{bar}|"
    ) as bar:

        def report(share: float, label: Text) -> None:
            bar.set_description_str(str(label), refresh=False)
            bar.update(max(share - bar.n, 0))

        yield Progress(report, forewarn=_forewarning(lambda text: bar.write(_harmless(text), sys.stderr)))


@contextmanager
def showing_faults(with_tracebacks: bool) -> Iterator[None]:
    """A crash in native code always shows its calls, since nothing else would name the plugin."""
    with ExitStack() as undo:
        if with_tracebacks:
            log.addHandler(handler := _Tracebacks())
            undo.callback(log.removeHandler, handler)
        if not faulthandler.is_enabled():
            with suppress(
                OSError, RuntimeError, AttributeError
            ):  # Errors may go to something that is no file.
                faulthandler.enable()
                undo.callback(faulthandler.disable)
        yield


class _Tracebacks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in self.format(record).split("\n"):
            tell(line)


def _forewarning(write: Callable[[str], None]) -> Callable[[Message], None]:
    """Each sentence is written once, however many folds or classes bring it up."""
    return cache(lambda sentence: write(f"note: {sentence} Ctrl+C stops it."))


def _harmless(text: str) -> str:
    """A table's text must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)
