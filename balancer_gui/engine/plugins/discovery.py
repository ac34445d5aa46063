"""Loading plugins, each on its own, so that one that fails takes no other with it."""

import importlib
import importlib.metadata
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

import pluggy

from ...api import hooks
from ..steps.step_kinds import STEP_KINDS
from .catalogue import Catalogue, Entry, FormatEntry, ModelEntry, Plugin
from .faults import STOPS, described
from .running import follow, running

_OWN_DISTRIBUTION = "balancer-gui"


def discover(
    folder: Path | None = None, switched_off: Collection[str] = (), built_ins_only: bool = False
) -> Catalogue:
    """Built-ins, then installed packages, then the folder's files. The first claim to an id holds."""
    importlib.invalidate_caches()
    plugins: list[Plugin] = []
    for plugin, load in [*_installed(), *_in_folder(folder)]:
        if built_ins_only and not plugin.built_in:
            continue
        if plugin.name in switched_off:
            plugins.append(replace(plugin, enabled=False))
        else:
            taken = {entry.id: (other, entry) for other in plugins for entry in other.entries}
            if not plugin.built_in:
                follow(plugin.name)
            with running(plugin.name):
                plugins.append(loaded(plugin, load, taken, plugins))
    owners = {entry.id: entry for plugin in plugins for entry in plugin.entries}
    return Catalogue(tuple(_without_displaced(plugin, owners) for plugin in plugins))


def _gives_way(owner: Plugin, owned: Entry, claim: Entry) -> bool:
    """A plugin may have had an id before a later built-in did, and its recipes must still run."""
    return owner.built_in and owned.recipe_format() > claim.recipe_format()


def _without_displaced(plugin: Plugin, owners: Mapping[str, Entry]) -> Plugin:
    errors = [
        f"{entry.title} is left out, since the plugin '{owners[entry.id].plugin}' has a method with its id, "
        f"'{entry.id}'. Switch that plugin off to use it."
        for entry in plugin.entries
        if owners[entry.id] is not entry
    ]
    entries = tuple(entry for entry in plugin.entries if owners[entry.id] is entry)
    return replace(plugin, entries=entries, errors=(*plugin.errors, *errors))


def loaded(
    plugin: Plugin,
    load: Callable[[], object],
    taken: dict[str, tuple[Plugin, Entry]],
    earlier: Sequence[Plugin] = (),
) -> Plugin:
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
        offered_models = [method for answer in manager.hook.balancer_models() for method in answer]
        offered_formats = [method for answer in manager.hook.balancer_formats() for method in answer]
        plugin = replace(plugin, version=plugin.version or str(getattr(module, "__version__", "")))
    except STOPS:
        raise
    except BaseException as fault:
        return replace(
            plugin, errors=(f"It failed to load. {described(fault)} Ask its author, or remove it.",)
        )
    entries, models, errors = list[Entry](), list[ModelEntry](), list[str]()
    known_models, formats = [one for other in earlier for one in other.models], list[FormatEntry]()
    if not (offered or offered_models or offered_formats):
        errors.append("It offers no method. Its hooks need the @hookimpl decorator, and must return classes.")
    for method, kind in offered:
        with _leaving_out(method, errors):
            entry = Entry.of(method, kind, plugin.name)
            if entry.id in taken and not _gives_way(*taken[entry.id], entry):
                raise TypeError(f"its id '{entry.id}' is taken by the plugin '{taken[entry.id][0].name}'")
            entries.append(entry)
            taken = taken | {entry.id: (plugin, entry)}
    for method in offered_models:
        with _leaving_out(method, errors):
            model = ModelEntry.of(method, plugin.name)
            if owner := next((one.plugin for one in (*known_models, *models) if one.id == model.id), None):
                raise TypeError(f"its id '{model.id}' is taken by the plugin '{owner}'")
            models.append(model)
    for method in offered_formats:
        with _leaving_out(method, errors):
            others = [*(one for other in earlier for one in other.formats), *formats]
            formats.append(FormatEntry.of(method, plugin.name, others))
    return replace(
        plugin, entries=tuple(entries), models=tuple(models), formats=tuple(formats), errors=tuple(errors)
    )


@contextmanager
def _leaving_out(method: object, errors: list[str]) -> Iterator[None]:
    name = getattr(method, "__name__", type(method).__name__)
    try:
        yield
    except STOPS:
        raise
    except BaseException as fault:
        errors.append(f"{name} is left out: {f'{fault}.' if type(fault) is TypeError else described(fault)}")


def _hook_specs() -> type:
    """Each hook takes no argument, and returns the plugin's classes of its kind."""
    hookspec, names = pluggy.HookspecMarker(hooks.GROUP), [kind.hook for kind in STEP_KINDS]
    return type(
        "Hooks",
        (),
        {name: hookspec(lambda: None) for name in (*names, "balancer_models", "balancer_formats")},
    )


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
