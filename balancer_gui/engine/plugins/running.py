"""Which plugins' code is running just now. Nothing can be done after a crash, so a watcher is told before."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Watcher = Callable[[frozenset[str]], None]

_followed: set[str] = set()
_calls: list[str] = []
_watchers: list[Watcher] = []
_changing = threading.RLock()


def follow(plugin: str) -> None:
    """Only third parties' plugins are followed. Built-ins must not wait for a watcher, which needs them."""
    _followed.add(plugin)


@contextmanager
def running(plugin: str) -> Iterator[None]:
    if plugin not in _followed:
        yield
        return
    try:
        _change(_calls.append, plugin)
        yield
    finally:
        _change(_calls.remove, plugin)


def watch(watcher: Watcher) -> None:
    """It is called on the plugin's thread, which waits for it."""
    with _changing:
        _watchers.append(watcher)


def unwatch(watcher: Watcher) -> None:
    with _changing:
        if watcher in _watchers:
            _watchers.remove(watcher)


def _change(edit: Callable[[str], None], plugin: str) -> None:
    with _changing:
        edit(plugin)
        for watcher in _watchers:
            watcher(frozenset(_calls))
