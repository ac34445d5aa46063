"""Loads built-in, installed and folder plugins, and settles clashes of ids. A broken one stops no other."""

import importlib
import importlib.metadata
import sys
import threading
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
from .faults import STOPS, describe_fault, running, track

_OWN_DISTRIBUTION = "balancer-gui"
_GIVES_WAY = Message(
    "{title} is replaced by the method '{id}' from the plugin '{plugin}'. "
    "To use the built-in method, switch that plugin off."
)
_NO_METHOD = Message(
    "This plugin has no methods. Its hooks need the @hookimpl decorator and must return classes."
)
_invalidating = threading.Lock()
"""`importlib.invalidate_caches` raises KeyError if two threads run it at once."""


def discover(
    folder: Path | None = None, switched_off: Collection[str] = (), built_ins_only: bool = False
) -> Catalogue:
    """Load the built-in plugins, then installed packages, then the folder's files.

    If two methods share an id, a third party's wins over a built-in one, and otherwise the first wins.
    """
    if not built_ins_only:
        with _invalidating:
            importlib.invalidate_caches()
    plugins: list[Plugin] = []
    for plugin, load in [*_installed_plugins(), *_folder_plugins(folder)]:
        if built_ins_only and not plugin.built_in:
            continue
        if plugin.name in switched_off:
            plugins.append(replace(plugin, enabled=False))
            continue
        if not plugin.built_in:
            track(plugin.name)
        rivals = [other for other in plugins if other.built_in == plugin.built_in]
        with running(plugin.name):
            plugins.append(_load_plugin(plugin, load, rivals))
    third_parties = [method for plugin in plugins if not plugin.built_in for method in plugin.methods]
    return Catalogue(
        tuple(_without_displaced(plugin, third_parties) if plugin.built_in else plugin for plugin in plugins)
    )


def _without_displaced(plugin: Plugin, third_parties: Sequence[MethodEntry]) -> Plugin:
    """Return a built-in plugin without the methods whose ids or extensions a third party has."""
    kept = []
    errors = list(plugin.errors)
    for method in plugin.methods:
        if rival := next((other for other in third_parties if _clash(method, other)), None):
            errors.append(Message(_GIVES_WAY, title=method.title, id=rival.id, plugin=rival.plugin))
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


def _load_plugin(plugin: Plugin, load: Callable[[], object], earlier: Sequence[Plugin]) -> Plugin:
    """Return the plugin with its methods. Those whose ids an `earlier` plugin has are left out."""
    try:
        module = load()
        _add_translations(module)
        offered = _call_hooks(module)
        plugin = replace(plugin, version=plugin.version or str(getattr(module, "__version__", "")))
    except STOPS:
        raise
    except BaseException as fault:
        template = Message("This plugin failed to load. {fault} Remove the plugin, or contact its author.")
        return replace(plugin, errors=(Message(template, fault=describe_fault(fault)),))
    if not offered:
        return replace(plugin, errors=(_NO_METHOD,))
    errors = []
    for make_entry, method in offered:
        try:
            plugin = _with_method(plugin, make_entry(method, plugin.name), earlier)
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


def _with_method(plugin: Plugin, method: MethodEntry, earlier: Sequence[Plugin]) -> Plugin:
    """Add a method to the plugin. Raise TypeError if its id or one of its extensions is taken."""
    for owner in (*earlier, plugin):
        for other in owner.methods:
            if taken := _clash(method, other):
                raise TypeError(f"{taken} is taken by the plugin '{owner.name}'")
    return replace(plugin, methods=(*plugin.methods, method))


def _add_translations(module: object) -> None:
    """Register the catalogues in the folder `locale` beside the module. They are named after it."""
    if file := getattr(module, "__file__", None):
        path = Path(file)
        if (path.parent / "locale").is_dir():
            add_catalogue(path.parent / "locale", path.parent.name if path.stem == "__init__" else path.stem)


def _installed_plugins() -> list[tuple[Plugin, Callable[[], object]]]:
    found: list[tuple[Plugin, Callable[[], object]]] = []
    for point in importlib.metadata.entry_points(group=hooks.GROUP):
        package, version = (point.dist.name, point.dist.version) if point.dist else ("", "")
        plugin = Plugin(point.name, version, package, built_in=package == _OWN_DISTRIBUTION)
        found.append((plugin, point.load))
    return sorted(found, key=lambda pair: (not pair[0].built_in, pair[0].name, pair[0].location))


def _folder_plugins(folder: Path | None) -> Iterator[tuple[Plugin, Callable[[], object]]]:
    for path in sorted(folder.glob("*.py")) if folder else ():
        if not path.name.startswith("."):
            yield Plugin(path.name, "", str(path)), partial(_run_file, path)


def _run_file(path: Path) -> ModuleType:
    """Import a plugin file, compiling it afresh so that a reload always sees the latest edit."""
    module = ModuleType(f"balancer_folder_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # pydantic looks a class's module up there.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module
