"""The methods on offer, and the plugins that they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any, cast

from ...api.declaration import checked_declaration
from ...api.formats.file_format import FileFormat, checked_format
from ...api.method import Method, Purpose
from ...api.model import Model
from ...messages import Message, Note, Refusal, Text, quoted
from ...tables.formats import OWN, Formats, PluginFormat
from ..recipes.spec import ANY_THIRD_PARTY, Step
from ..recipes.validation import validated
from ..steps.contract import Adapter
from ..steps.step_kinds import StepKind
from .faults import calling_plugin
from .options import Option, options_of


@dataclass(frozen=True)
class MethodEntry:
    """One method, as menus, forms and help see it."""

    method: type[Method]
    plugin: str
    options: tuple[Option, ...]

    @property
    def id(self) -> str:
        return self.method.id

    @property
    def title(self) -> Message:
        return Message(self.method.title)

    @property
    def summary(self) -> Message:
        return Message(" ".join((self.method.__doc__ or "").split()))

    def configured(self, options: Mapping[str, Any]) -> Method:
        known = {option.name: option for option in self.options}
        return validated(
            self.method, {name: known[name].parsed(v) if name in known else v for name, v in options.items()}
        )


@dataclass(frozen=True)
class ModelEntry(MethodEntry):
    method: type[Model]

    @classmethod
    def of(cls, method: object, plugin: str) -> "ModelEntry":
        """Raises TypeError for a class that breaks the contract."""
        declared = cast(type[Model], checked_declaration(method, Model))
        if not (isinstance(declared.most_rows, int) and declared.most_rows >= 100):
            raise TypeError("its `most_rows` must be a whole number, 100 or more")
        return cls(declared, plugin, options_of(declared))


@dataclass(frozen=True)
class FormatEntry(MethodEntry):
    method: type[FileFormat]

    @classmethod
    def of(cls, method: object, plugin: str, others: Sequence["FormatEntry"]) -> "FormatEntry":
        """Raises TypeError for a class that breaks the contract, or claims what one of `others` has."""
        declared = checked_format(method)
        if own := set(declared.extensions) & set(OWN):
            raise TypeError(f"the extension '{min(own)}' is Balancer's own")
        for other in others:
            if other.id == declared.id:
                raise TypeError(f"its id '{declared.id}' is taken by the plugin '{other.plugin}'")
            if shared := set(declared.extensions) & set(other.method.extensions):
                raise TypeError(f"the extension '{min(shared)}' is taken by the plugin '{other.plugin}'")
        return cls(declared, plugin, ())


@dataclass(frozen=True)
class Entry(MethodEntry):
    """A method that can be a step."""

    kind: StepKind
    traits: Adapter[Any]
    """The method with its default options, to ask what does not depend on them."""

    @classmethod
    def of(cls, method: object, kind: StepKind, plugin: str) -> "Entry":
        """Raises TypeError for a class that breaks the contract."""
        declared = checked_declaration(method, kind.base)
        return cls(declared, plugin, options_of(declared), kind, kind.adapter(declared()))

    def adapter(self, options: Mapping[str, Any]) -> Adapter[Any]:
        return self.kind.adapter(self.configured(options))

    def step(self, options: Mapping[str, Any] | None = None, columns: tuple[str, ...] | None = None) -> Step:
        """A step with every option written out, so that later changes to the defaults do not change it."""
        if columns is not None and not self.traits.picks_columns:
            raise Refusal(
                "It takes no choice of columns. To leave a column out, make its role 'carried', or drop it."
            )
        given = self.configured(options or {}).model_dump(mode="json")
        return Step(method=self.id, plugin=self.plugin, options=given, columns=columns)


@dataclass(frozen=True)
class Plugin:
    name: str
    version: str
    location: str
    """The package or the file that it came from."""
    built_in: bool = False
    enabled: bool = True
    entries: tuple[Entry, ...] = ()
    models: tuple[ModelEntry, ...] = ()
    errors: tuple[Text, ...] = ()
    formats: tuple[FormatEntry, ...] = ()
    displaced: tuple[Entry, ...] = ()
    """Built-in methods whose ids a third party has. Only a step that names this plugin runs them."""

    @property
    def methods(self) -> tuple[MethodEntry, ...]:
        return (*self.entries, *self.models, *self.formats)


@dataclass(frozen=True)
class Catalogue:
    plugins: tuple[Plugin, ...]

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """By id, in the order of the Add menu."""
        purposes, entries = list(Purpose), [entry for plugin in self.plugins for entry in plugin.entries]
        entries.sort(
            key=lambda entry: (purposes.index(entry.method.purpose), entry.method.rank, entry.method.title)
        )
        return {entry.id: entry for entry in entries}

    @cached_property
    def models(self) -> dict[str, ModelEntry]:
        """By id. A model and a step may share one."""
        models = [model for plugin in self.plugins for model in plugin.models]
        return {one.id: one for one in sorted(models, key=lambda one: (one.method.rank, one.method.title))}

    @cached_property
    def formats(self) -> Formats:
        entries = sorted(
            (one for plugin in self.plugins for one in plugin.formats), key=lambda one: one.method.rank
        )
        return [
            PluginFormat(one.method(), partial(calling_plugin, one.plugin, way_out="Use another format"))
            for one in entries
        ]

    @property
    def notes(self) -> list[Note]:
        return [
            Note.of("plugin_failed", "Plugin {plugin!q}: {error}", "warning", plugin=plugin.name, error=error)
            for plugin in self.plugins
            for error in plugin.errors
        ]

    def of_kind(self, kind: str) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.kind.name == kind]

    def balances(self, step: Step) -> bool:
        entry = self.find(step)
        return entry is not None and entry.traits.balances

    def normalises(self, step: Step) -> bool:
        entry = self.find(step)
        return entry is not None and entry.traits.normalises

    def usual(self, purpose: Purpose) -> Entry | None:
        """The first method for this purpose in the Add menu."""
        return next((entry for entry in self.entries.values() if entry.method.purpose is purpose), None)

    def model(self, name: str) -> ModelEntry:
        if name in self.models:
            return self.models[name]
        known = f"The models are {quoted(self.models, most=20)}." if self.models else ""
        advice = known or "Switch on the plugin 'built-in-models'."
        raise Refusal(f"No installed plugin offers the model '{name}'. {advice}")

    def head_of(self, steps: Sequence[Step]) -> int:
        """How many of the steps run before the hold-out: the leading ones that learn nothing."""
        head = 0
        for count, step in enumerate(steps, 1):
            if step.enabled:
                if (entry := self.find(step)) is None or entry.traits.learns:
                    break
                head = count
        return head

    def find(self, step: Step) -> Entry | None:
        """Return the step's method, from the step's own plugin and no other."""
        if step.plugin is None:
            return self.entries.get(step.method)
        for plugin in self.plugins:
            if plugin.name == step.plugin or (step.plugin == ANY_THIRD_PARTY and not plugin.built_in):
                for entry in (*plugin.entries, *plugin.displaced):
                    if entry.id == step.method:
                        return entry
        return None

    def entry_for(self, step: Step) -> Entry:
        """As `find`, but refuse a step whose plugin is missing."""
        if step.plugin is None:
            return self.entry(step.method)
        if entry := self.find(step):
            return entry
        plugin = "a third party's plugin" if step.plugin == ANY_THIRD_PARTY else f"the plugin '{step.plugin}'"
        raise Refusal(
            f"The method '{step.method}' comes from {plugin}, which is missing or no longer offers it. "
            f"Install that plugin or switch it on.{self._failures}"
        )

    def entry(self, method: str) -> Entry:
        if method in self.entries:
            return self.entries[method]
        close = get_close_matches(method.lower(), self.entries, n=1, cutoff=0.7)
        advice = f"Did you mean '{close[0]}'?" if close else "Install or switch on the plugin that offers it."
        raise Refusal(f"No installed plugin offers the method '{method}'. {advice}{self._failures}")

    @property
    def _failures(self) -> str:
        broken = [plugin.name for plugin in self.plugins if plugin.errors and not plugin.displaced]
        return f" These plugins failed to load: {quoted(broken)}." if broken else ""
