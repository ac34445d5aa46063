"""Loads built-in, installed and folder plugins, and settles clashes of ids. A broken one stops no other."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

import pluggy

from ...api import hooks
from ...languages import add_catalogue
from ...messages import Message
from ..steps.step_kinds import STEP_KINDS
from .catalogue import Catalogue, FormatEntry, MethodEntry, ModelEntry, Plugin, StepEntry
from .faults import STOPS, describe_fault, import_problem, running, track
from .installed.import_path import activate, active_folders, entry_points_from_pip
from .installed.packages import (
    OWN_DISTRIBUTION,
    About,
    Package,
    delete_leftovers,
    installed_packages,
    version_order,
)
from .installed.plugin_files import plugin_files

_Found = tuple[Plugin, Callable[[], object]]
"""A plugin that is not loaded yet, and the function that imports it."""

_GIVES_WAY = Message(
    "{title} is replaced by the method '{id}' from the plugin '{plugin}'. "
    "To use the built-in method, switch that plugin off."
)
_IS_REPLACED = Message(
    "{title} is not listed, because its id '{id}' is taken by the plugin '{plugin}'. "
    "If this is an earlier version of that plugin, remove it."
)
_NO_METHOD = Message(
    "This plugin has no methods. Its hooks need the @hookimpl decorator and must return classes."
)
_NEEDS_RESTART = Message("Restart Balancer to use this version, since it replaces code that is in use.")


def discover(
    folder: Path | None = None, switched_off: Collection[str] = (), built_ins_only: bool = False
) -> Catalogue:
    """Load the built-in plugins, then those that pip installed, then the folder's packages and files.

    If two methods share an id, a third party's wins over a built-in one. Of two third parties, the one with
    the higher version wins, and otherwise the first.
    """
    waiting = []
    if built_ins_only:
        found = [(plugin, load) for plugin, load in _find(None, []) if plugin.built_in]
    else:
        packages = _usable_packages(folder)
        waiting = [str(package.location) for package in activate(packages)]
        if folder:
            delete_leftovers(folder, active_folders())
        found = _find(folder, packages)
    plugins: list[Plugin] = []
    for plugin, load in found:
        if plugin.name in switched_off:
            plugins.append(replace(plugin, enabled=False))
        elif plugin.location in waiting:
            plugins.append(replace(plugin, needs_restart=True, errors=(_NEEDS_RESTART,)))
        else:
            if not plugin.built_in:
                track(plugin.name)
            with running(plugin.name):
                plugins.append(_load_plugin(plugin, load))
    return Catalogue(_without_clashes(plugins))


def listed_plugins(folder: Path, switched_off: Collection[str]) -> list[Plugin]:
    """Describe the plugins without running any of their code, and so without their methods."""
    found = _find(folder, _usable_packages(folder))
    return [replace(plugin, enabled=plugin.name not in switched_off) for plugin, _ in found]


def _usable_packages(folder: Path | None) -> list[Package]:
    """Leave out a library that a later Balancer has come to include, so that its own is used."""
    if not (packages := installed_packages(folder) if folder else []):
        return []
    from .installed.dependencies import is_balancers_own  # It is slow to import, and seldom needed.

    return [package for package in packages if not is_balancers_own(package)]


def _find(folder: Path | None, packages: Sequence[Package]) -> list[_Found]:
    found = sorted(_from_pip(), key=lambda pair: (not pair[0].built_in, pair[0].name))
    for package in packages:
        for point in package.entry_points:
            plugin = _plugin(point.name, package.about, str(package.location), in_folder=True)
            found.append((plugin, point.load))
    for file in plugin_files(folder) if folder else ():
        path = Path(folder or "", file.about.name)
        found.append((_plugin(path.name, file.about, str(path), in_folder=True), partial(_run_file, path)))
    # A recipe knows a plugin by its name, so only the newest that has a name can be used.
    newest: dict[str, _Found] = {}
    for pair in found:
        earlier = newest.setdefault(pair[0].name, pair)[0]
        if not earlier.built_in and version_order(pair[0].version) > version_order(earlier.version):
            newest[pair[0].name] = pair
    return list(newest.values())


def _from_pip() -> Iterator[_Found]:
    described: dict[object, About] = {}
    for point in entry_points_from_pip():
        if point.dist not in described:
            described[point.dist] = About.of(point.dist) if point.dist else About("")
        about = described[point.dist]
        yield _plugin(point.name, about, about.name, built_in=about.name == OWN_DISTRIBUTION), point.load


def _plugin(
    name: str, about: About, location: str, built_in: bool = False, in_folder: bool = False
) -> Plugin:
    if built_in:
        return Plugin(name, about.version, location, built_in=True)
    return Plugin(
        name, about.version, location, author=about.author, description=about.description, in_folder=in_folder
    )


def _without_clashes(plugins: Sequence[Plugin]) -> tuple[Plugin, ...]:
    settled: dict[str, Plugin] = {}
    for plugin in sorted(
        plugins, key=lambda plugin: (not plugin.built_in, version_order(plugin.version)), reverse=True
    ):
        settled[plugin.name] = _without_displaced(plugin, list(settled.values()))
    return tuple(settled[plugin.name] for plugin in plugins)


def _without_displaced(plugin: Plugin, preferred: Sequence[Plugin]) -> Plugin:
    """Return a plugin without the methods whose ids or extensions a preferred plugin has."""
    rivals = [method for other in preferred for method in other.methods]
    kept = []
    errors = list(plugin.errors)
    for method in plugin.methods:
        if rival := next((other for other in rivals if _clash(method, other)), None):
            template = _GIVES_WAY if plugin.built_in else _IS_REPLACED
            errors.append(Message(template, title=method.title, id=rival.id, plugin=rival.plugin))
        else:
            kept.append(method)
    displaced = tuple(entry for entry in plugin.entries if entry not in kept)
    return replace(plugin, methods=tuple(kept), displaced=displaced, errors=tuple(errors))


def _clash(method: MethodEntry, other: MethodEntry) -> str:
    """Name the id or the extension that both methods claim, or return "" if there is none."""
    if type(method) is type(other) and method.id == other.id:
        return f"its id '{method.id}'"
    if isinstance(method, FormatEntry) and isinstance(other, FormatEntry):
        shared = {*method.method.extensions} & {*other.method.extensions}
        return f"the extension '{min(shared)}'" if shared else ""
    return ""


def _load_plugin(plugin: Plugin, load: Callable[[], object]) -> Plugin:
    """Return the plugin with its methods, or with what kept them from loading."""
    try:
        module = load()
        _add_translations(module)
        offered = _call_hooks(module)
        plugin = replace(plugin, version=plugin.version or str(getattr(module, "__version__", "")))
    except STOPS:
        raise
    except BaseException as fault:
        if problem := import_problem(plugin.name, fault):
            return replace(plugin, errors=(problem,))
        template = Message("This plugin failed to load. {fault} Remove the plugin, or contact its author.")
        return replace(plugin, errors=(Message(template, fault=describe_fault(fault)),))
    if not offered:
        return replace(plugin, errors=(_NO_METHOD,))
    errors = []
    for make_entry, method in offered:
        try:
            plugin = _with_method(plugin, make_entry(method, plugin.name))
        except STOPS:
            raise
        except BaseException as fault:
            name = getattr(method, "__name__", type(method).__name__)
            reason = f"{fault}." if type(fault) is TypeError else describe_fault(fault)
            errors.append(Message("{name} was not loaded: {reason}", name=name, reason=reason))
    return replace(plugin, errors=tuple(errors))


def _call_hooks(module: object) -> list[tuple[Callable[..., MethodEntry], object]]:
    """Return each class that the plugin offers, with the function that checks it and makes its entry."""
    makers: dict[str, Callable[..., MethodEntry]] = {
        **{kind.hook: partial(StepEntry.of, kind=kind) for kind in STEP_KINDS},
        "balancer_models": ModelEntry.of,
        "balancer_formats": FormatEntry.of,
    }
    hookspec = pluggy.HookspecMarker(hooks.GROUP)
    # pluggy loses every answer when one hook raises, so each plugin gets a manager of its own.
    manager = pluggy.PluginManager(hooks.GROUP)
    manager.add_hookspecs(type("Hooks", (), {name: hookspec(lambda: None) for name in makers}))
    manager.register(module)
    manager.check_pending()
    answers = ((make, answer) for name, make in makers.items() for answer in getattr(manager.hook, name)())
    return [(make, method) for make, answer in answers for method in answer]


def _with_method(plugin: Plugin, method: MethodEntry) -> Plugin:
    """Add a method to the plugin. Raise TypeError if its id or one of its extensions is taken."""
    for other in plugin.methods:
        if taken := _clash(method, other):
            raise TypeError(f"{taken} is taken by the plugin '{plugin.name}'")
    versioned = replace(method, plugin_version="" if plugin.built_in else plugin.version)
    return replace(plugin, methods=(*plugin.methods, versioned))


def _add_translations(module: object) -> None:
    """Register the catalogues in the folder `locale` beside the module. They are named after it."""
    if file := getattr(module, "__file__", None):
        path = Path(file)
        if (path.parent / "locale").is_dir():
            add_catalogue(path.parent / "locale", path.parent.name if path.stem == "__init__" else path.stem)


def _run_file(path: Path) -> ModuleType:
    """Import a plugin file, compiling it afresh so that a reload always sees the latest edit."""
    module = ModuleType(f"balancer_folder_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # pydantic looks a class's module up there.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module
