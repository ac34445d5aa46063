"""Loading plugins, each on its own, so that one that fails takes no other with it."""

import importlib
import importlib.metadata
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

import pluggy

from ...api import hooks
from ...languages import add_catalogue
from ..steps.step_kinds import STEP_KINDS
from .catalogue import Catalogue, Entry, FormatEntry, MethodEntry, ModelEntry, Plugin
from .faults import STOPS, described
from .running import follow, running

_OWN_DISTRIBUTION = "balancer-gui"
_invalidating = threading.Lock()
"""`importlib.invalidate_caches` raises KeyError if two threads run it at once."""


def discover(
    folder: Path | None = None, switched_off: Collection[str] = (), built_ins_only: bool = False
) -> Catalogue:
    """Load the built-in plugins, then installed packages, then the folder's files.

    A third party's method keeps its id, whichever built-in shares it. Among third parties, the first does.
    """
    if not built_ins_only:
        with _invalidating:
            importlib.invalidate_caches()
    plugins: list[Plugin] = []
    for plugin, load in [*_installed(), *_in_folder(folder)]:
        if built_ins_only and not plugin.built_in:
            continue
        if plugin.name in switched_off:
            plugins.append(replace(plugin, enabled=False))
            continue
        if not plugin.built_in:
            follow(plugin.name)
        rivals = [other for other in plugins if other.built_in == plugin.built_in]
        with running(plugin.name):
            plugins.append(loaded(plugin, load, rivals))
    third_parties = [method for plugin in plugins if not plugin.built_in for method in plugin.methods]
    return Catalogue(
        tuple(_giving_way(plugin, third_parties) if plugin.built_in else plugin for plugin in plugins)
    )


def _giving_way(plugin: Plugin, third_parties: Sequence[MethodEntry]) -> Plugin:
    """Return a built-in plugin without the methods whose ids or extensions a third party has."""
    displaced: list[MethodEntry] = []
    errors = list(plugin.errors)
    for method in plugin.methods:
        if rival := next((other for other in third_parties if _clash(method, other)), None):
            displaced.append(method)
            errors.append(
                f"{method.title} gives way to the method '{rival.id}' of the plugin '{rival.plugin}'. "
                "Switch that plugin off to choose it."
            )
    if not displaced:
        return plugin
    return replace(
        plugin,
        entries=tuple(entry for entry in plugin.entries if entry not in displaced),
        displaced=tuple(entry for entry in plugin.entries if entry in displaced),
        models=tuple(model for model in plugin.models if model not in displaced),
        formats=tuple(form for form in plugin.formats if form not in displaced),
        errors=tuple(errors),
    )


def _clash(method: MethodEntry, other: MethodEntry) -> bool:
    if isinstance(method, FormatEntry) and isinstance(other, FormatEntry):
        return method.id == other.id or bool({*method.method.extensions} & {*other.method.extensions})
    return type(method) is type(other) and method.id == other.id


def loaded(plugin: Plugin, load: Callable[[], object], earlier: Sequence[Plugin] = ()) -> Plugin:
    """Return the plugin with its methods. Those whose ids an `earlier` plugin has are left out."""
    try:
        module = load()
        _add_translations(module)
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
    formats: list[FormatEntry] = []
    if not (offered or offered_models or offered_formats):
        errors.append("It offers no method. Its hooks need the @hookimpl decorator, and must return classes.")
    for method, kind in offered:
        with _leaving_out(method, errors):
            entry = Entry.of(method, kind, plugin.name)
            _require_free_id(entry, [*(one for other in earlier for one in other.entries), *entries])
            entries.append(entry)
    for method in offered_models:
        with _leaving_out(method, errors):
            model = ModelEntry.of(method, plugin.name)
            _require_free_id(model, [*(one for other in earlier for one in other.models), *models])
            models.append(model)
    for method in offered_formats:
        with _leaving_out(method, errors):
            others = [*(one for other in earlier for one in other.formats), *formats]
            formats.append(FormatEntry.of(method, plugin.name, others))
    return replace(
        plugin, entries=tuple(entries), models=tuple(models), formats=tuple(formats), errors=tuple(errors)
    )


def _add_translations(module: object) -> None:
    """A plugin's catalogues are in the folder `locale` beside its module, and are named after it."""
    if file := getattr(module, "__file__", None):
        path = Path(file)
        if (path.parent / "locale").is_dir():
            add_catalogue(path.parent / "locale", path.parent.name if path.stem == "__init__" else path.stem)


def _require_free_id(method: MethodEntry, others: Sequence[MethodEntry]) -> None:
    for other in others:
        if other.id == method.id:
            raise TypeError(f"its id '{method.id}' is taken by the plugin '{other.plugin}'")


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
