"""Lists the methods, models and file formats of the loaded plugins, and finds the method for a step."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any, cast

from ...api.declaration import checked_declaration
from ...api.file_format import FileFormat, checked_format
from ...api.method import Method, Purpose
from ...api.model import Model
from ...messages import Message, Note, Refusal, ShortList
from ...tables.formats import BUILT_IN_EXTENSIONS, Formats, PluginFormat
from ..recipes.spec import ANY_THIRD_PARTY, Step
from ..recipes.validation import validated
from ..steps.contract import Adapter
from ..steps.step_kinds import StepKind
from .faults import calling_plugin
from .options import Option, options_of


def docstring_paragraphs(method: type[Method]) -> list[str]:
    paragraphs = re.split(r"\n\s*\n", method.__doc__ or "")
    return [" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip()]


@dataclass(frozen=True)
class MethodEntry:
    """Describes a method for menus, forms and help. A subclass's `of` raises TypeError on a bad one."""

    method: type[Method]
    plugin: str
    options: tuple[Option, ...]
    plugin_version: str = field(default="", kw_only=True)
    """A step records this, unless its method is built in."""

    @property
    def id(self) -> str:
        return self.method.id

    @property
    def title(self) -> Message:
        return Message(self.method.title)

    @property
    def summary(self) -> Message:
        return Message.join(map(Message, docstring_paragraphs(self.method)))

    @property
    def description(self) -> Message:
        """This is the first paragraph of the summary, which a list of methods shows on one line."""
        return Message(next(iter(docstring_paragraphs(self.method)), ""))

    @property
    def main_options(self) -> tuple[str, ...]:
        declared = self.method.main_options
        return tuple(option.name for option in self.options[:2]) if declared is None else declared

    def configured(self, options: Mapping[str, Any]) -> Method:
        parsers = {option.name: option.parsed for option in self.options}
        values = {name: parsers[name](value) if name in parsers else value for name, value in options.items()}
        return validated(self.method, values)


@dataclass(frozen=True)
class ModelEntry(MethodEntry):
    method: type[Model]

    @classmethod
    def of(cls, method: object, plugin: str) -> "ModelEntry":
        declared = cast(type[Model], checked_declaration(method, Model))
        if not (isinstance(declared.most_rows, int) and declared.most_rows >= 100):
            raise TypeError("its `most_rows` must be a whole number, 100 or more")
        return cls(declared, plugin, options_of(declared))


@dataclass(frozen=True)
class FormatEntry(MethodEntry):
    method: type[FileFormat]

    @classmethod
    def of(cls, method: object, plugin: str) -> "FormatEntry":
        declared = checked_format(method)
        if own := set(declared.extensions) & set(BUILT_IN_EXTENSIONS):
            raise TypeError(f"the extension '{min(own)}' is Balancer's own")
        return cls(declared, plugin, ())


@dataclass(frozen=True)
class StepEntry(MethodEntry):
    kind: StepKind
    traits: Adapter[Any]
    """This adapter has the default options. Ask it only what does not depend on options, such as `learns`."""

    @classmethod
    def of(cls, method: object, plugin: str, kind: StepKind) -> "StepEntry":
        declared = checked_declaration(method, kind.base)
        return cls(declared, plugin, options_of(declared), kind, kind.adapter(declared()))

    def adapter(self, options: Mapping[str, Any]) -> Adapter[Any]:
        return self.kind.adapter(self.configured(options))

    def tables_in(self, step: Step) -> list[str]:
        """Return the names of the other tables that the step reads."""
        names = (
            step.options.get(option.name, option.default) for option in self.options if option.type == "table"
        )
        return [name for name in names if isinstance(name, str) and name]

    def step(self, options: Mapping[str, Any] | None = None, columns: tuple[str, ...] | None = None) -> Step:
        """Return a step with every option written out, so that later changes to defaults do not change it."""
        if columns is not None and not self.traits.picks_columns:
            raise Refusal.of(
                "columns_not_taken",
                "You cannot choose columns for this method. "
                "To leave a column out, drop it or set its role to not used.",
            )
        given = self.configured(options or {}).model_dump(mode="json")
        return Step(
            method=self.id,
            plugin=self.plugin,
            plugin_version=self.plugin_version,
            options=given,
            columns=columns,
        )


@dataclass(frozen=True)
class Plugin:
    name: str
    version: str
    location: str
    """This is the package or the file that it came from."""
    built_in: bool = False
    enabled: bool = True
    methods: tuple[MethodEntry, ...] = ()
    errors: tuple[Message, ...] = ()
    displaced: tuple[StepEntry, ...] = ()
    """Another plugin has the ids of these methods. Only a step that names this plugin runs them."""
    author: str = ""
    description: str = ""
    in_folder: bool = False
    """It is in the plugin folder, so Balancer can remove it."""
    needs_restart: bool = False

    @property
    def has_failed(self) -> bool:
        return bool(self.errors) and not (self.methods or self.displaced or self.needs_restart)

    @property
    def state(self) -> Message:
        if not self.enabled:
            return Message("Switched off")
        if self.needs_restart:
            return Message("Needs a restart")
        if self.has_failed:
            return Message("Failed to load")
        if self.displaced and not self.methods:
            return Message("Replaced")
        if not self.methods:
            return Message("Not loaded")
        return Message("On, with problems" if self.errors else "On")

    @property
    def entries(self) -> list[StepEntry]:
        return [method for method in self.methods if isinstance(method, StepEntry)]

    @property
    def formats(self) -> list[FormatEntry]:
        return [method for method in self.methods if isinstance(method, FormatEntry)]


@dataclass(frozen=True)
class Catalogue:
    plugins: tuple[Plugin, ...]

    @cached_property
    def entries(self) -> dict[str, StepEntry]:
        """Return the step methods by id, in the order of the lists of methods."""
        purposes = list(Purpose)
        entries = [entry for plugin in self.plugins for entry in plugin.entries]
        entries.sort(
            key=lambda entry: (purposes.index(entry.method.purpose), entry.method.rank, entry.method.title)
        )
        return {entry.id: entry for entry in entries}

    @cached_property
    def models(self) -> dict[str, ModelEntry]:
        """Return the models by id. A model and a step may share an id."""
        methods = [method for plugin in self.plugins for method in plugin.methods]
        models = [method for method in methods if isinstance(method, ModelEntry)]
        models.sort(key=lambda model: (model.method.rank, model.method.title))
        return {model.id: model for model in models}

    @cached_property
    def formats(self) -> Formats:
        entries = [entry for plugin in self.plugins for entry in plugin.formats]
        advice = Message("Use another format, or contact the plugin's author.")
        return [
            PluginFormat(entry.method(), partial(calling_plugin, entry.plugin, advice))
            for entry in sorted(entries, key=lambda entry: entry.method.rank)
        ]

    @property
    def notes(self) -> list[Note]:
        return [
            Note.of("plugin_failed", "Plugin {plugin!q}: {error}", "warning", plugin=plugin.name, error=error)
            for plugin in self.plugins
            for error in plugin.errors
        ]

    def of_kind(self, kind: str) -> list[StepEntry]:
        return [entry for entry in self.entries.values() if entry.kind.name == kind]

    def balances(self, step: Step) -> bool:
        entry = self.find(step)
        return entry is not None and entry.traits.balances

    def normalises(self, step: Step) -> bool:
        entry = self.find(step)
        return entry is not None and entry.traits.normalises

    def default_for(self, purpose: Purpose) -> StepEntry | None:
        """Return the first method that is listed for this purpose."""
        return next((entry for entry in self.entries.values() if entry.method.purpose is purpose), None)

    def model(self, name: str) -> ModelEntry:
        if name in self.models:
            return self.models[name]
        template = Message(
            "There is no model '{name}'. Choose from {models!q}."
            if self.models
            else "There is no model '{name}'. Switch on the plugin 'built-in-models'."
        )
        raise Refusal.of("unknown_model", template, name=name, models=ShortList.of(list(self.models), 20))

    def head_of(self, steps: Sequence[Step]) -> int:
        """Return how many steps run before the hold-out. They are the leading ones that learn nothing."""
        head = 0
        for count, step in enumerate(steps, 1):
            if step.enabled:
                if (entry := self.find(step)) is None or entry.traits.learns:
                    break
                head = count
        return head

    def find(self, step: Step) -> StepEntry | None:
        """Return the step's method, from the step's own plugin and no other."""
        if step.plugin is None:
            return self.entries.get(step.method)
        for plugin in self.plugins:
            if plugin.name == step.plugin or (step.plugin == ANY_THIRD_PARTY and not plugin.built_in):
                for entry in (*plugin.methods, *plugin.displaced):
                    if entry.id == step.method and isinstance(entry, StepEntry):
                        return entry
        return None

    def entry_for(self, step: Step) -> StepEntry:
        """Return the step's method, or refuse if its plugin is missing."""
        if step.plugin is None:
            return self.entry(step.method)
        if entry := self.find(step):
            return entry
        if step.plugin == ANY_THIRD_PARTY:
            template = Message(
                "The method '{method}' comes from a third party's plugin, which is missing or no longer has "
                "this method. Install the plugin or switch it on."
            )
            raise self._refusal("plugin_missing", Message(template, method=step.method))
        raise Refusal.of("plugin_missing", self._why_absent(step))

    def _why_absent(self, step: Step) -> Message:
        source = Message(
            "The method '{method}' comes from the plugin '{plugin}', version {version}."
            if step.plugin_version
            else "The method '{method}' comes from the plugin '{plugin}'.",
            method=step.method,
            plugin=step.plugin,
            version=step.plugin_version,
        )
        plugin = next((plugin for plugin in self.plugins if plugin.name == step.plugin), None)
        if plugin is None:
            reason = Message("That plugin is missing. Add it under Plugins > Manage plugins.")
        elif not plugin.enabled:
            reason = Message("That plugin is switched off. Switch it on under Plugins > Manage plugins.")
        elif plugin.has_failed or plugin.needs_restart:
            reason = plugin.errors[0]
        else:
            reason = Message("The installed version does not have this method. Add the version that has it.")
        return Message.join([source, reason])

    def entry(self, method: str) -> StepEntry:
        if method in self.entries:
            return self.entries[method]
        close = get_close_matches(method.lower(), self.entries, n=1, cutoff=0.7)
        template = Message(
            "There is no method '{method}'. Did you mean '{close}'?"
            if close
            else "There is no method '{method}'. "
            "If it comes from a plugin, install the plugin or switch it on."
        )
        raise self._refusal("unknown_method", Message(template, method=method, close=close))

    def _refusal(self, kind: str, reason: Message) -> Refusal:
        """Make a refusal that also names the plugins that failed to load, as one may have the method."""
        if broken := [plugin.name for plugin in self.plugins if plugin.has_failed]:
            reason = Message(
                "{reason} The {names:plugin|plugins} {names!q} failed to load.", reason=reason, names=broken
            )
        return Refusal.of(kind, reason)
