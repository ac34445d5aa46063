"""Loading plugins, each on its own, so that one that fails takes no other with it."""

import importlib
import importlib.metadata
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

import pluggy

from ...api import hooks
from ..steps.step_kinds import STEP_KINDS
from .catalogue import Catalogue, Entry, Plugin
from .faults import STOPS, described

_OWN_DISTRIBUTION = "balancer-gui"


def discover(
    folder: Path | None = None, switched_off: Collection[str] = (), built_ins_only: bool = False
) -> Catalogue:
    """Built-ins, then installed packages, then the folder's files. The first to claim an id keeps it."""
    importlib.invalidate_caches()
    plugins: list[Plugin] = []
    for plugin, load in [*_installed(), *_in_folder(folder)]:
        if built_ins_only and not plugin.built_in:
            continue
        if plugin.name in switched_off:
            plugins.append(replace(plugin, enabled=False))
        else:
            plugins.append(
                loaded(plugin, load, {e.id: other.name for other in plugins for e in other.entries})
            )
    return Catalogue(tuple(plugins))


def loaded(plugin: Plugin, load: Callable[[], object], taken: dict[str, str]) -> Plugin:
    try:
        module = load()
        # pluggy loses every answer when one hook raises, so each plugin gets a manager of its own.
        manager = pluggy.PluginManager(hooks.GROUP)
        manager.add_hookspecs(_hook_specs())
        manager.register(module)
        manager.check_pending()
        offered = [
            (method, kind)
            for kind in STEP_KINDS
            for answer in getattr(manager.hook, kind.hook)()
            for method in answer
        ]
        plugin = replace(plugin, version=plugin.version or str(getattr(module, "__version__", "")))
    except STOPS:
        raise
    except BaseException as fault:
        return replace(
            plugin, errors=(f"It failed to load. {described(fault)} Ask its author, or remove it.",)
        )
    entries = []
    errors = (
        []
        if offered
        else ["It offers no method. Its hooks need the @hookimpl decorator, and must return classes."]
    )
    for method, kind in offered:
        name = getattr(method, "__name__", type(method).__name__)
        try:
            entry = Entry.of(method, kind, plugin.name)
            if entry.id in taken:
                raise TypeError(f"its id '{entry.id}' is taken by the plugin '{taken[entry.id]}'")
        except STOPS:
            raise
        except BaseException as fault:
            errors.append(
                f"{name} is left out: {f'{fault}.' if type(fault) is TypeError else described(fault)}"
            )
        else:
            entries.append(entry)
            taken = taken | {entry.id: plugin.name}
    return replace(plugin, entries=tuple(entries), errors=tuple(errors))


def _hook_specs() -> type:
    """Each kind's hook takes no argument, and returns the plugin's classes of that kind."""
    hookspec = pluggy.HookspecMarker(hooks.GROUP)
    return type("Hooks", (), {kind.hook: hookspec(lambda: None) for kind in STEP_KINDS})


def _installed() -> list[tuple[Plugin, Callable[[], object]]]:
    found: list[tuple[Plugin, Callable[[], object]]] = []
    for point in importlib.metadata.entry_points(group=hooks.GROUP):
        package, version = (point.dist.name, point.dist.version) if point.dist else ("", "")
        found.append(
            (Plugin(point.name, version, package, built_in=package == _OWN_DISTRIBUTION), point.load)
        )
    return sorted(found, key=lambda pair: (not pair[0].built_in, pair[0].name, pair[0].location))


def _in_folder(folder: Path | None) -> Iterator[tuple[Plugin, Callable[[], object]]]:
    if folder is None:
        return
    for path in sorted(folder.glob("*.py")):
        if not path.name.startswith("."):
            yield Plugin(path.name, "", str(path)), partial(_run_file, path)


def _run_file(path: Path) -> ModuleType:
    """Compiled afresh each time, so that a reload always sees the latest edit."""
    module = ModuleType(f"balancer_folder_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # pydantic looks a class's module up there.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module
