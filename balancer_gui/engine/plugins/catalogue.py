"""The methods on offer, and the plugins that they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from ...api.declaration import checked_declaration
from ...api.errors import Refusal
from ...api.method import Method, Purpose
from ...api.notes import Note
from ...api.phrases import quoted
from ..recipes.spec import Step
from ..recipes.validation import validated
from ..steps.contract import Adapter
from ..steps.step_kinds import StepKind
from .options import Option, options_of


@dataclass(frozen=True)
class Entry:
    """One method, as menus, forms and help see it."""

    method: type[Method]
    kind: StepKind
    plugin: str
    options: tuple[Option, ...]
    traits: Adapter[Any]
    """The method with its default options, to ask what does not depend on them."""

    @classmethod
    def of(cls, method: object, kind: StepKind, plugin: str) -> "Entry":
        """Raises TypeError for a class that breaks the contract."""
        declared = checked_declaration(method, kind.base)
        return cls(declared, kind, plugin, options_of(declared), kind.adapter(declared()))

    @property
    def id(self) -> str:
        return self.method.id

    @property
    def title(self) -> str:
        return self.method.title

    @property
    def summary(self) -> str:
        return " ".join((self.method.__doc__ or "").split())

    def configured(self, options: Mapping[str, Any]) -> Method:
        known = {option.name: option for option in self.options}
        return validated(
            self.method, {name: known[name].parsed(v) if name in known else v for name, v in options.items()}
        )

    def adapter(self, options: Mapping[str, Any]) -> Adapter[Any]:
        return self.kind.adapter(self.configured(options))

    def step(self, options: Mapping[str, Any] | None = None, columns: tuple[str, ...] | None = None) -> Step:
        """A step with every option written out, so that later changes to the defaults do not change it."""
        if columns is not None and not self.traits.picks_columns:
            raise Refusal(
                "It takes no choice of columns. To leave a column out, make its role 'carried', or drop it."
            )
        given = self.configured(options or {}).model_dump(mode="json")
        # An empty number is left out, so that a release from before that option still opens the recipe.
        unset = {one.name for one in self.options if one.default is None and given[one.name] is None}
        return Step(
            method=self.id, options={n: v for n, v in given.items() if n not in unset}, columns=columns
        )


@dataclass(frozen=True)
class Plugin:
    name: str
    version: str
    location: str
    """The package or the file that it came from."""
    built_in: bool = False
    enabled: bool = True
    entries: tuple[Entry, ...] = ()
    errors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Catalogue:
    plugins: tuple[Plugin, ...]

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """By id, in the order of the Add menu."""
        purposes, entries = list(Purpose), [entry for plugin in self.plugins for entry in plugin.entries]
        entries.sort(key=lambda entry: (purposes.index(entry.method.purpose), entry.method.rank, entry.title))
        return {entry.id: entry for entry in entries}

    @property
    def notes(self) -> list[Note]:
        return [
            Note.of("plugin_failed", "Plugin {plugin!q}: {error}", "warning", plugin=plugin.name, error=error)
            for plugin in self.plugins
            for error in plugin.errors
        ]

    def of_kind(self, kind: str) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.kind.name == kind]

    def balances(self, method: str) -> bool:
        entry = self.entries.get(method)
        return entry is not None and entry.traits.balances

    def head_of(self, steps: Sequence[Step]) -> int:
        """How many of the steps run before the hold-out: the leading ones that learn nothing."""
        head = 0
        for count, step in enumerate(steps, 1):
            if step.enabled:
                if step.method not in self.entries or self.entries[step.method].traits.learns:
                    break
                head = count
        return head

    def entry(self, method: str) -> Entry:
        if method in self.entries:
            return self.entries[method]
        close = get_close_matches(method.lower(), self.entries, n=1, cutoff=0.7)
        advice = f"Did you mean '{close[0]}'?" if close else "Install or switch on the plugin that offers it."
        broken = [plugin.name for plugin in self.plugins if plugin.errors]
        suspects = f" These plugins failed to load: {quoted(broken)}." if broken else ""
        raise Refusal(f"No installed plugin offers the method '{method}'. {advice}{suspects}")
