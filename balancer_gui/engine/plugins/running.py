"""Tracks which third-party plugins are running, so that a watcher can record their names before a crash."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Watcher = Callable[[frozenset[str]], None]

_followed: set[str] = set()
_calls: list[str] = []
_watchers: list[Watcher] = []
_changing = threading.RLock()


def follow(plugin: str) -> None:
    """Track this third party's plugin. Built-in ones must not wait for a watcher, which needs them."""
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
    """Call the watcher at every change. It runs on the plugin's thread, which waits for it."""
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
