"""Lists the plugins with their methods and problems, and adds, updates, switches off and removes them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from ...engine.plugins.catalogue import Plugin
from ...engine.plugins.discovery import listed_plugins
from ...engine.plugins.installed.changes import TRUST_WARNING, Addition, remove_plugin
from ...engine.preferences import plugin_folder
from ...messages import Message, Text, tr
from ...numerics.progress import Progress
from ..state.document import Document
from ..theme import icon
from ..widgets import STRETCH, Dialog, button, column, dropped_files, label, named, row, scroll_area, show_in
from ..workers import Worker
from .standard_dialogs import ask_for_files, confirm, open_folder, warn


class PluginsDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, tr("Plugins"))
        self._document = document
        self._plugins: list[Plugin] = []
        self._wanted = ""
        """This plugin is selected when it appears."""
        self._lister = Worker(self)
        self._worker = Worker(self)
        self.list = named(QTreeWidget(), tr("Plugins"))
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels([tr("Plugin"), tr("Version"), tr("Author"), tr("Status")])
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setMaximumSectionSize(240)
        self.details = label(wrap=True)
        self.details.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        about = scroll_area(tr("About the plugin"))
        show_in(about, self.details, margin=0)
        about.setFixedHeight(9 * self.fontMetrics().height())
        self.status = label(style="muted", wrap=True)
        self.add = button(tr("Add or update…"), self._ask_for_files, primary=True)
        self.remove = button(tr("Remove"), self._ask_to_remove)
        self.reload = button(tr("Reload"), document.plugins.reload)
        self._close = button(tr("Close"), self.accept)
        folder = button(tr("Open the folder"), self._open_folder)
        buttons = row(self.add, self.remove, folder, self.reload, STRETCH, self._close)
        column(self.list, about, self.status, buttons, on=self, margin=14)
        self.resize(760, 500)
        self.setAcceptDrops(True)
        self.list.currentItemChanged.connect(self._describe)
        self.list.itemChanged.connect(self._switch)
        self._worker.refused.connect(self._warn)
        self._worker.busy_changed.connect(self._describe)
        document.plugins.changed.connect(self._list)
        self._list()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_files(event) and not self._worker.busy:
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.offer(dropped_files(event))

    def done(self, result: int) -> None:
        if not self._worker.busy:  # The plugins are reloaded when a change ends, so it must be seen through.
            super().done(result)

    def offer(self, paths: Sequence[Path]) -> None:
        """Show what the files are, and add them if the analyst agrees."""
        self._run(partial(Addition.of, paths, plugin_folder()), self._ask_to_add, tr("Checking the files…"))

    def _run(self, work: Callable[[Progress], Any], done: Callable[[Any], object], activity: Text) -> None:
        self._worker.submit(work, done, label=activity)

    def _warn(self, reason: str) -> None:
        if reason:
            warn(self, reason)

    def _list(self) -> None:
        """List the plugins without loading them, so that one that hangs as it loads can be removed."""
        switched_off = self._document.preferences.current.switched_off_plugins
        self._lister.submit(lambda _progress: listed_plugins(plugin_folder(), switched_off), self._show)

    def _show(self, listed: list[Plugin]) -> None:
        loaded = {
            (plugin.name, plugin.location): plugin for plugin in self._document.plugins.catalogue.plugins
        }
        selected = self._wanted or (plugin.name if (plugin := self._selected()) else "")
        plugins = [loaded.get((plugin.name, plugin.location), plugin) for plugin in listed]
        with QSignalBlocker(self.list):
            self.list.clear()
            self._plugins = sorted(plugins, key=lambda plugin: plugin.built_in)
            for plugin in self._plugins:
                author = "Balancer" if plugin.built_in else plugin.author
                item = QTreeWidgetItem(self.list, [plugin.name, plugin.version, author, str(plugin.state)])
                item.setCheckState(0, Qt.CheckState.Checked if plugin.enabled else Qt.CheckState.Unchecked)
                if plugin.errors:
                    item.setIcon(3, icon("error" if plugin.has_failed else "warning"))
                if plugin.name == selected or (plugin.errors and not selected) or not self.list.currentItem():
                    self.list.setCurrentItem(item)
        self._wanted = ""
        self._describe()

    def _selected(self) -> Plugin | None:
        item = self.list.currentItem()
        return self._plugins[self.list.indexOfTopLevelItem(item)] if item else None

    def _describe(self) -> None:
        plugin = self._selected()
        task = self._worker.latest_task
        for part in (self.list, self.add, self.reload, self._close):
            part.setEnabled(task is None)
        self.remove.setEnabled(task is None and plugin is not None and plugin.in_folder)
        hint = tr("To add a plugin, drop its .whl or .py file here, together with the wheels that it needs.")
        if self._document.plugins.built_ins_only:
            hint = tr("Balancer was started with only its built-in plugins, so no others are loaded.")
        self.status.setText(str(task.label) if task else hint)
        self.details.setText("\n".join(map(str, _lines_about(plugin))) if plugin else "")

    def _switch(self, item: QTreeWidgetItem) -> None:
        self._document.plugins.switch(item.text(0), on=item.checkState(0) == Qt.CheckState.Checked)

    def _ask_for_files(self) -> None:
        types = [(tr("Plugins and their libraries"), "*.whl *.py")]
        if paths := ask_for_files(self, self._document, "plugins", tr("Add or update a plugin"), types):
            self.offer(paths)

    def _ask_to_add(self, addition: Addition) -> None:
        def added(_nothing: None) -> None:
            self._wanted = next(iter(addition.plugin_names), "")
            self._document.plugins.reload()

        paragraphs = [Message.join(lines, "\n") for lines in addition.description()]
        verb = tr("Update the plugin") if addition.earlier else tr("Add the plugin")
        install = partial(self._run, addition.install, added, tr("Installing…"))
        confirm(self, Message.join([*paragraphs, TRUST_WARNING], "\n\n"), verb, install)

    def _ask_to_remove(self) -> None:
        def removed(names: list[str]) -> None:
            self._document.plugins.switch(*names, on=True)  # If it is added again, it starts switched on.

        if plugin := self._selected():
            question = tr(
                "Remove the plugin {name!q}? Its files are deleted. "
                "Recipes keep its steps, but cannot run them until you add it again.",
                name=plugin.name,
            )
            work = partial(remove_plugin, plugin.name, plugin_folder())
            remove = partial(self._run, lambda _progress: work(), removed, tr("Removing…"))
            confirm(self, question, tr("Remove"), remove)

    def _open_folder(self) -> None:
        try:
            plugin_folder().mkdir(parents=True, exist_ok=True)
        except OSError as error:
            template = Message(
                "Cannot create the folder {folder}: {reason}. "
                "Set the environment variable BALANCER_PLUGINS to another folder."
            )
            warn(self, tr(template, folder=plugin_folder(), reason=error.strerror))
        else:
            open_folder(self, plugin_folder())


def _lines_about(plugin: Plugin) -> list[Text]:
    lines: list[Text] = [plugin.description, *plugin.errors]
    if titles := Message.join([entry.title for entry in plugin.methods], ", "):
        lines.append(Message("Methods: {titles}", titles=titles))
    if plugin.built_in:
        lines.append(Message("This plugin is a part of Balancer. You can switch it off, but not remove it."))
    elif plugin.in_folder:
        lines.append(Message("Location: {location}", location=plugin.location))
    else:
        lines.append(
            Message("pip installed it as {name!q}, so only pip can remove it.", name=plugin.location)
        )
    return [line for line in lines if line]
