"""Guards calls into plugins, and turns whatever they raise into a refusal that names the plugin.

It also tracks which third-party plugins are running, so that the window can name one after a crash.
"""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from ...api.array_checks import MalformedResult
from ...messages import Message, Refusal, place_of, shortened
from ...numerics.progress import Cancelled

Watcher = Callable[[frozenset[str]], None]

_tracked: set[str] = set()
_running: list[str] = []
_watchers: list[Watcher] = []
_lock = threading.RLock()

STOPS = (Cancelled, KeyboardInterrupt)
"""These are the analyst's own ways to stop. Anything else that a plugin raises is its fault."""
OUT_OF_MEMORY = Message("The computer ran out of memory. Close other programs, or use fewer rows or columns.")
NEEDS_LATER_BALANCER = Message("{name!q} needs a later version of Balancer. Update Balancer to use it.")
_REMOVE_THE_STEP = Message("Remove the step, or contact the plugin's author.")

log = logging.getLogger("balancer")
log.addHandler(logging.NullHandler())


def track(plugin: str) -> None:
    """Tell watchers when this plugin runs. Built-in ones must not wait for a watcher, which needs them."""
    _tracked.add(plugin)


@contextmanager
def running(plugin: str) -> Iterator[None]:
    if plugin not in _tracked:
        yield
        return
    try:
        _change(_running.append, plugin)
        yield
    finally:
        _change(_running.remove, plugin)


def watch(watcher: Watcher) -> None:
    """Call the watcher at every change. It runs on the plugin's thread, which waits for it."""
    with _lock:
        _watchers.append(watcher)


def unwatch(watcher: Watcher) -> None:
    with _lock, suppress(ValueError):
        _watchers.remove(watcher)


def _change(edit: Callable[[str], None], plugin: str) -> None:
    with _lock:
        edit(plugin)
        for watcher in _watchers:
            watcher(frozenset(_running))


def import_problem(plugin: str, fault: BaseException) -> Message | None:
    """Say what to install, if the plugin failed because something that it imports is not there."""
    if not (isinstance(fault, ImportError) and fault.name):
        return None
    library = fault.name.partition(".")[0]
    if fault.name == "balancer_gui.api":
        return Message(NEEDS_LATER_BALANCER, name=plugin)
    if not isinstance(fault, ModuleNotFoundError) or library in sys.modules:
        return None
    log.error("A plugin needs a library", exc_info=fault)
    template = Message(
        "{name!q} needs the library {library!q}, which is not installed. "
        "Ask the plugin's author for its wheel, and add that under Plugins > Manage plugins."
    )
    return Message(template, name=plugin, library=library)


def describe_fault(fault: BaseException) -> Message:
    """Say what was raised, and where in the plugin. The traceback goes to the log."""
    log.error("A plugin failed", exc_info=fault)
    if isinstance(fault, SystemExit):
        return Message("It tried to close Balancer with sys.exit{place}.", place=place_of(fault))
    summary = type(fault).__name__
    with suppress(Exception):  # Converting it to text runs the plugin's code too.
        if text := shortened(str(fault), 300).rstrip("."):
            summary = f"{summary}: {text}"
    return Message("{fault}{place}.", fault=summary, place=place_of(fault))


@contextmanager
def calling_plugin(plugin: str, advice: Message = _REMOVE_THE_STEP) -> Iterator[None]:
    """Turn anything that goes wrong inside the block into a refusal that ends with this advice."""
    try:
        with running(plugin), np.errstate(all="ignore"):  # The host checks the results instead.
            yield
    except (Refusal, *STOPS):
        raise
    except MemoryError:
        raise Refusal.of("out_of_memory", OUT_OF_MEMORY) from None
    except MalformedResult as fault:
        log.error("A plugin gave a malformed result", exc_info=fault)
        template = Message("The plugin '{plugin}' returned an invalid result: {fault}{place}. {advice}")
        message = Message(template, plugin=plugin, fault=str(fault), place=place_of(fault), advice=advice)
        raise Refusal.of("malformed_result", message) from fault
    except BaseException as fault:
        if problem := import_problem(plugin, fault):
            raise Refusal.of("library_missing", problem) from fault
        message = Message("The plugin '{plugin}' failed. {fault}", plugin=plugin, fault=describe_fault(fault))
        raise Refusal.of("plugin_failed", Message.join([message, advice]), flag="--traceback") from fault
