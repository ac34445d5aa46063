"""Carries out `balancer plugins list`, `add`, `remove` and `new`."""

import sys
from argparse import Namespace

from ..engine.plugins.discovery import listed_plugins
from ..engine.plugins.installed.changes import TRUST_WARNING, Addition, remove_plugin
from ..engine.plugins.new_plugin import write_new_plugin
from ..engine.preferences import Preferences, plugin_folder
from ..messages import Refusal, tr
from .from_flags import catalogue_from
from .terminal import print_error, print_json, print_notes, print_table, progress_bar


def list_plugins(flags: Namespace) -> None:
    catalogue = catalogue_from(flags)
    loaded = {plugin.name: plugin for plugin in catalogue.plugins}
    listed = listed_plugins(plugin_folder(), Preferences.load().switched_off_plugins)
    plugins = [loaded.get(plugin.name, plugin) for plugin in listed]
    if flags.json:
        keys = ("name", "version", "author", "description", "location", "built_in", "enabled", "errors")
        print_json(
            [
                {key: getattr(plugin, key) for key in keys}
                | {"methods": [method.id for method in plugin.methods]}
                for plugin in plugins
            ]
        )
        return
    header = (tr("Plugin"), tr("Version"), tr("Author"), tr("Status"), tr("Methods"), tr("Description"))
    rows = [
        (plugin.name, plugin.version, plugin.author, plugin.state, len(plugin.methods), plugin.description)
        for plugin in plugins
    ]
    print_table([header, *rows])
    print_notes(catalogue.notes)


def add(flags: Namespace) -> None:
    addition = Addition.of(flags.files, plugin_folder())
    for lines in [*addition.description(), [TRUST_WARNING]]:
        for line in lines:
            print_error(line)
        print_error("")
    if sys.stdin.isatty() and not flags.yes:
        print_error(tr("To add it, type {word} and press Enter.", word="yes"))
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refusal.of("not_confirmed", "Nothing was added.")
    with progress_bar() as progress:
        addition.install(progress)
    titles = [about.title for about in addition.plugins or addition.libraries]
    print_error(tr("Added {titles!q}.", titles=titles))


def remove(flags: Namespace) -> None:
    names = remove_plugin(flags.name, plugin_folder())
    preferences = Preferences.load()
    still_off = tuple(name for name in preferences.switched_off_plugins if name not in names)
    if still_off != preferences.switched_off_plugins:
        preferences.but(switched_off_plugins=still_off).save()
    print_error(tr("Removed {names!q}.", names=names))


def new(flags: Namespace) -> None:
    write_new_plugin(flags.name)
    print_error(
        tr("Wrote the plugin to {folder}. Its README.md says what to do next.", folder=str(flags.name))
    )


ACTIONS = {"list": list_plugins, "add": add, "remove": remove, "new": new}
