"""Plans and carries out adding, updating and removing plugins. A change is made whole or not at all."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from packaging.utils import canonicalize_name

from ....messages import Message, Refusal
from ....numerics.progress import SILENT, Progress
from ....tables.writing.atomic_files import all_or_none, atomic_write
from .dependencies import is_balancers_own, needs_of, system_problem
from .import_path import active_folders, entry_points_from_pip, is_own_module, plugin_from_pip
from .packages import (
    About,
    Package,
    delete_leftovers,
    installed_packages,
    locked,
    packages_folder,
    record_installed,
    version_order,
)
from .plugin_files import PluginFile, plugin_files
from .wheels import Wheel

TRUST_WARNING = Message(
    "A plugin is a program that runs with your rights: it can read, change and send your files. "
    "Add it only if you trust its author."
)
_MOST_BYTES = {".py": 10**7, ".whl": 10**9}
_COPY_NUMBER = re.compile(r" ?\(\d+\)$")
"""A browser adds this to the name of a file that it has downloaded before."""


@dataclass(frozen=True)
class Addition:
    """The files that were chosen, checked against what is installed. Nothing has been written yet."""

    folder: Path
    files: tuple[PluginFile, ...]
    wheels: tuple[Wheel, ...]
    """These are only the wheels that are needed."""
    skipped: tuple[str, ...]
    earlier: Mapping[str, About]
    """This has the installed version of each plugin or library that is replaced, by its new name."""

    @classmethod
    def of(cls, paths: Sequence[Path], folder: Path, progress: Progress = SILENT) -> "Addition":
        chosen = []
        for position, path in enumerate(paths):
            progress(position / len(paths))
            chosen.append(_read(path, folder))
        chosen.sort(key=_preference)
        files = {file.about.name: file for file in chosen if isinstance(file, PluginFile)}
        wheels = {wheel.package.key: wheel for wheel in chosen if isinstance(wheel, Wheel)}
        for wheel in wheels.values():
            if wheel.package.entry_points and is_balancers_own(wheel.package):
                template = Message(
                    "{name!q} is already installed beside Balancer, in this version or a later one. "
                    "To change that, use pip."
                )
                raise Refusal.of("plugin_from_pip", template, name=wheel.package.about.name)
        given = [wheel for wheel in wheels.values() if not is_balancers_own(wheel.package)]
        with _refusing_failures(folder):
            packages = _packages_after(folder, list(files.values()), [wheel.package for wheel in given])
            earlier = {
                file.about.name: file.about for file in plugin_files(folder) if file.about.name in files
            }
            installed = {package.key: package.about for package in installed_packages(folder)}
        needed = tuple(wheel for wheel in given if wheel.package in packages)
        if not (files or needed):
            template = Message(
                "{names!q} {names:is|are} not a plugin for Balancer, and no installed plugin needs "
                "{names:it|them}. Choose the plugin's own file too."
            )
            raise Refusal.of("not_a_plugin", template, names=[path.name for path in paths])
        earlier |= {
            wheel.package.about.name: installed[key] for key, wheel in wheels.items() if key in installed
        }
        skipped = tuple(wheel.package.about.name for wheel in wheels.values() if wheel not in needed)
        return cls(folder, tuple(files.values()), needed, skipped, earlier)

    @property
    def plugins(self) -> list[About]:
        packaged = [wheel.package.about for wheel in self.wheels if wheel.package.entry_points]
        return [*(file.about for file in self.files), *packaged]

    @property
    def libraries(self) -> list[About]:
        return [wheel.package.about for wheel in self.wheels if not wheel.package.entry_points]

    @property
    def plugin_names(self) -> list[str]:
        """Return the names by which the list of plugins and the settings know them."""
        packaged = [name for wheel in self.wheels for name in wheel.package.plugin_names]
        return [*(file.about.name for file in self.files), *packaged]

    def description(self) -> list[list[Message]]:
        """Return paragraphs, each a list of lines, that say what would be installed."""
        paragraphs = [self._lines_about(plugin) for plugin in self.plugins]
        lines = []
        if titles := [library.title for library in self.libraries]:
            lines.append(Message("Libraries to install: {titles}", titles=Message.join(titles, ", ")))
        if self.skipped:
            lines.append(Message("Not needed: {titles}", titles=Message.join(self.skipped, ", ")))
        return [*paragraphs, lines] if lines else paragraphs

    def install(self, progress: Progress = SILENT) -> None:
        with _changing(self.folder):
            # Another process may have changed the folder since the analyst was asked.
            packages = _packages_after(self.folder, self.files, [wheel.package for wheel in self.wheels])
            folders = {package: package.location for package in packages}
            for position, wheel in enumerate(self.wheels):
                progress(position / len(self.wheels))
                if wheel.package in folders:
                    folders[wheel.package] = wheel.unpack(packages_folder(self.folder))
            progress(1)
            with all_or_none():
                record_installed(self.folder, folders.values())
                for file in self.files:
                    with atomic_write(self.folder / file.about.name) as written:
                        written.write(file.code)

    def _lines_about(self, plugin: About) -> list[Message]:
        author = Message("Author: {author}", author=plugin.author or Message("not given"))
        lines = [Message("{title}", title=plugin.title), author]
        if plugin.description:
            lines.append(Message("{description}", description=plugin.description))
        if earlier := self.earlier.get(plugin.name):
            is_newer = version_order(earlier.version) > version_order(plugin.version)
            template = Message(
                "It replaces {title}, which is newer." if is_newer else "It replaces {title}.",
            )
            lines.append(Message(template, title=earlier.title))
        return lines


def remove_plugin(name: str, folder: Path) -> list[str]:
    """Remove a plugin, and the libraries that no other needs. Return the names of the plugins that went."""
    with _changing(folder):
        installed = installed_packages(folder)
        files = [file.about.name for file in plugin_files(folder)]
        plugins = [package for package in installed if package.entry_points]
        named = [package for package in plugins if name in package.plugin_names]
        named = named or [package for package in plugins if package.key == canonicalize_name(name)]
        if named and name not in files:
            kept = _packages_after(folder, without=named[0].key)
            if named[0] in kept:
                template = Message("Another plugin needs {name!q}. Remove that plugin first.")
                raise Refusal.of("plugin_needed", template, name=name)
            record_installed(folder, [package.location for package in kept])
            return named[0].plugin_names
        if file_name := next((file for file in (name, f"{name}.py") if file in files), None):
            (folder / file_name).unlink()
            record_installed(folder, [package.location for package in _packages_after(folder)])
            return [file_name]
    template = Message(
        "{name!q} is not in the plugin folder, so Balancer cannot remove it. "
        "Switch it off in the window, or remove it with pip if you installed it that way."
        if any(point.name == name for point in entry_points_from_pip())
        else "There is no plugin {name!q}. 'balancer plugins list' shows the names."
    )
    raise Refusal.of("unknown_plugin", template, name=name)


def _read(path: Path, folder: Path) -> PluginFile | Wheel:
    ending = path.suffix.lower()
    name = path.name if (folder / path.name).exists() else _COPY_NUMBER.sub("", path.stem) + ending
    if ending not in _MOST_BYTES or name.startswith("."):
        template = Message("'{name}' is not a plugin. Choose a file that ends in .whl or .py.")
        raise Refusal.of("not_a_plugin", template, name=path.name)
    try:
        if path.stat().st_size > _MOST_BYTES[ending]:
            template = Message("'{name}' is over the limit of {limit} MB. Contact its author.")
            raise Refusal.of("plugin_too_large", template, name=name, limit=_MOST_BYTES[ending] // 10**6)
        data = path.read_bytes()
    except OSError as error:
        template = Message("Cannot open '{name}': {reason}. Check the file name and the folder.")
        raise Refusal.of("cannot_open", template, name=path.name, reason=error.strerror) from None
    if ending == ".whl":
        return Wheel.of(name, data)
    if (file := PluginFile.of(name, data)).mistake:
        template = Message(
            "'{name}' is not valid Python: {mistake}. Get a fresh copy, or contact its author."
        )
        raise Refusal.of("not_a_plugin", template, name=name, mistake=file.mistake)
    return file


def _preference(chosen: PluginFile | Wheel) -> tuple[object, ...]:
    """Of several files for one plugin or library, the last in this order is taken."""
    if isinstance(chosen, PluginFile):
        return True, version_order(chosen.about.version)
    return system_problem(chosen.package) is None, version_order(chosen.package.about.version)


def _packages_after(
    folder: Path, files: Sequence[PluginFile] = (), given: Sequence[Package] = (), without: str = ""
) -> list[Package]:
    """Return the packages that all plugins need after a change. Refuse one that would break a plugin."""
    before = {package.key: package for package in installed_packages(folder)}
    after = before | {package.key: package for package in given}
    after = {key: package for key, package in after.items() if not is_balancers_own(package)}
    all_files = {file.about.name: file for file in (*plugin_files(folder), *files)}
    plugins: list[Package | PluginFile] = [*all_files.values()]
    plugins += [package for package in after.values() if package.entry_points and package.key != without]
    needed: dict[str, Package] = {}
    for plugin in plugins:
        needs = needs_of(plugin, after)
        # A plugin that was already broken must not keep others from being added or removed.
        if needs.problems and (plugin in (*files, *given) or not needs_of(plugin, before).problems):
            raise needs.problems[0]
        needed |= needs.packages
    if any(file.mistake for file in all_files.values()):  # What it imports is not known.
        needed = {key: package for key, package in before.items() if not package.entry_points} | needed
    _check_names(list(needed.values()), given)
    return list(needed.values())


def _check_names(packages: Sequence[Package], given: Sequence[Package]) -> None:
    """Refuse a new package whose module or plugin has a name that is taken."""
    taken = Message(
        "{name!q} and {other!q} both use the name {taken!q}, so they cannot be installed together. "
        "Keep only one of them, or contact their authors."
    )
    for package in (package for package in packages if package in given):
        older = plugin_from_pip(package)
        replaced = Package.of(older, package.location).modules if older else frozenset()
        if own := sorted(filter(is_own_module, package.modules - replaced)):
            template = Message(
                "{name!q} contains {module!q}, which Balancer already has and cannot replace. "
                "Contact its author."
            )
            raise Refusal.of("library_is_balancers", template, name=package.about.title, module=own[0])
        for point in entry_points_from_pip():
            other = point.dist.name if point.dist else ""
            if point.name in package.plugin_names and canonicalize_name(other) != package.key:
                raise Refusal.of("name_taken", taken, name=package.about.name, other=other, taken=point.name)
    for first, second in combinations(packages, 2):
        shared = first.modules & second.modules
        shared |= {*first.plugin_names} & {*second.plugin_names}
        if shared and (first in given or second in given):
            names = {"name": first.about.name, "other": second.about.name}
            raise Refusal.of("name_taken", taken, **names, taken=min(shared))


@contextmanager
def _changing(folder: Path) -> Iterator[None]:
    try:
        with _refusing_failures(folder), locked(folder, seconds=10):
            yield
    finally:
        delete_leftovers(folder, active_folders())


@contextmanager
def _refusing_failures(folder: Path) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        template = Message("Another Balancer is changing the plugins. Wait for it, and try again.")
        raise Refusal.of("plugins_busy", template) from None
    except OSError as error:
        template = Message(
            "Cannot change the plugin folder {folder}: {reason}. Check that it is not full or read-only, "
            "or name another in the environment variable BALANCER_PLUGINS."
        )
        raise Refusal.of(
            "write_failed", template, folder=str(folder), reason=error.strerror or str(error)
        ) from None
