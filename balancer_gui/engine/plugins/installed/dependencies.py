"""Works out which packages the plugins need, and what keeps one from running on this computer."""

import platform
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.tags import parse_tag, sys_tags
from packaging.utils import canonicalize_name

from .... import api
from ....messages import Message, Refusal
from ..faults import NEEDS_LATER_BALANCER
from .import_path import is_own_module, own_distribution, plugin_from_pip
from .packages import OWN_DISTRIBUTION, Package, version_order
from .plugin_files import PluginFile


@dataclass
class Needs:
    """The packages that one plugin needs, by key, and what is wrong with them."""

    packages: dict[str, Package] = field(default_factory=dict)
    problems: list[Refusal] = field(default_factory=list)


def needs_of(plugin: Package | PluginFile, available: Mapping[str, Package]) -> Needs:
    needs = Needs()
    if isinstance(plugin, Package):
        waiting = [(plugin, "")]
    else:
        needs.problems += _problems_of_file(plugin, available.values())
        waiting = [(package, "") for package in available.values() if package.modules & plugin.modules]
    seen = set()
    missing = []
    while waiting:
        package, extra = waiting.pop()
        if (package.key, extra) in seen:
            continue
        seen.add((package.key, extra))
        needs.packages[package.key] = package
        needs.problems += filter(None, [system_problem(package)])
        for requirement in map(Requirement, package.requirements):
            if requirement.marker and not requirement.marker.evaluate({"extra": extra}):
                continue
            key = canonicalize_name(requirement.name)
            if other := available.get(key):
                waiting += [(other, wanted) for wanted in ("", *requirement.extras)]
                needs.problems += _version_problems(package, requirement, other.about.version, is_own=False)
            elif own := own_distribution(key):
                needs.problems += _version_problems(package, requirement, own.version, is_own=True)
            else:
                missing.append(f"{requirement.name}{requirement.specifier}")
    if missing:
        needs.problems.append(_missing(plugin, missing))
    return needs


def is_balancers_own(package: Package) -> bool:
    """Tell whether Balancer has this library, or this version of the plugin or a later one, from pip."""
    if other := plugin_from_pip(package):
        return version_order(other.version) >= version_order(package.about.version)
    return own_distribution(package.key) is not None


def system_problem(package: Package) -> Refusal | None:
    python = platform.python_version()
    supported = list(sys_tags())
    tags = {tag for text in package.tags for tag in parse_tag(text)}
    if not tags.isdisjoint(supported) and SpecifierSet(package.python).contains(python, prereleases=True):
        return None
    return Refusal.of(
        "wheel_for_another_system",
        "{name!q} is made for another system or another version of Python. "
        "Get its wheel for Python {python} on {system} ({machine}).",
        name=package.about.title,
        python=".".join(platform.python_version_tuple()[:2]),
        system={"Darwin": "macOS"}.get(platform.system(), platform.system()),
        machine=platform.machine(),
    )


def _problems_of_file(file: PluginFile, available: Iterable[Package]) -> Iterator[Refusal]:
    if not all(hasattr(api, name) for name in file.api_names):
        yield Refusal.of("plugin_needs_later_balancer", NEEDS_LATER_BALANCER, name=file.about.name)
    provided = {module for package in available for module in package.modules}
    if missing := [name for name in file.required_modules - provided if not is_own_module(name)]:
        yield _missing(file, missing)


def _missing(plugin: Package | PluginFile, libraries: Iterable[str]) -> Refusal:
    return Refusal.of(
        "library_missing",
        "{name!q} needs the {libraries:library|libraries} {libraries!q}. Ask the plugin's author for "
        "{libraries:its wheel|their wheels}, and add all the files together.",
        name=plugin.about.title,
        libraries=sorted(set(libraries)),
    )


def _version_problems(
    package: Package, requirement: Requirement, version: str, is_own: bool
) -> Iterator[Refusal]:
    if requirement.specifier.contains(version_order(version), prereleases=True):
        return
    if canonicalize_name(requirement.name) == OWN_DISTRIBUTION:
        kind = "plugin_needs_later_balancer"
        template = Message(
            "{name!q} needs another version of Balancer ({wanted}), and this is {version}. "
            "Update Balancer, or get a version of the plugin that suits this one."
        )
    elif is_own:
        kind = "library_is_balancers"
        template = Message(
            "{name!q} needs {library} {wanted}, but Balancer uses version {version} and cannot replace it. "
            "Get another version of the plugin, or update Balancer."
        )
    else:
        kind = "library_version"
        template = Message(
            "{name!q} needs {library} {wanted}, which version {version} does not satisfy. All plugins share "
            "one version of a library. Add a wheel that suits them all, or remove a plugin."
        )
    values = {"library": requirement.name, "wanted": str(requirement.specifier), "version": version}
    yield Refusal.of(kind, template, name=package.about.title, **values)
