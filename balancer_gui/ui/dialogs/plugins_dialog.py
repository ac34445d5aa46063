"""Lists the installed plugins with their methods and errors, and can add, reload or switch off a plugin."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from ...engine.plugins.catalogue import Plugin
from ...engine.preferences import plugin_folder
from ...messages import Message, Refusal, tr
from ...tables.writing.atomic_files import atomic_write
from ..state.document import Document
from ..theme import icon
from ..widgets import STRETCH, Dialog, button, column, label, named, row
from .standard_dialogs import ask_to_open, confirm, warn

_TRUST_WARNING = Message(
    "A plugin is a program that can read, change and send your files. "
    "Add '{name}' only if you trust its author."
)


class PluginsDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, tr("Plugins"))
        self._document = document
        self._plugins: tuple[Plugin, ...] = ()
        self.list = named(QTreeWidget(), tr("Plugins"))
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels([tr("Plugin"), tr("Version"), tr("Status")])
        self.details = label(wrap=True)
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setMinimumHeight(6 * self.fontMetrics().height())
        self.add = button(tr("Add a plugin…"), self._ask_for_file)
        self.reload = button(tr("Reload plugins"), document.plugins.reload)
        folder = plugin_folder()
        where = tr("Balancer loads plugins from installed packages and from {folder}.", folder=folder)
        if document.plugins.built_ins_only:
            where = tr("Balancer was started with only its built-in plugins, so no others are loaded.")
        open_folder = button(tr("Open the folder"), self._open_folder)
        buttons = row(self.add, open_folder, self.reload, STRETCH, button(tr("Close"), self.accept))
        column(self.list, self.details, label(where, "muted", wrap=True), buttons, on=self, margin=14)
        self.resize(700, 440)
        self.list.currentItemChanged.connect(self._describe)
        self.list.itemChanged.connect(self._switch)
        document.plugins.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        selected = current.text(0) if (current := self.list.currentItem()) else ""
        known = {plugin.name for plugin in self._plugins}
        self._plugins = self._document.plugins.catalogue.plugins
        with QSignalBlocker(self.list):
            self.list.clear()
            for plugin in self._plugins:
                item = QTreeWidgetItem(self.list, [plugin.name, plugin.version, _state_of(plugin)])
                item.setCheckState(0, Qt.CheckState.Checked if plugin.enabled else Qt.CheckState.Unchecked)
                if plugin.errors:
                    item.setIcon(2, icon("error"))
                needs_attention = plugin.name not in known and (known or plugin.errors)
                if plugin.name == selected or needs_attention or not self.list.currentItem():
                    self.list.setCurrentItem(item)
        self.list.setColumnWidth(0, max(self.list.sizeHintForColumn(0), 240))
        self._describe()

    def _describe(self) -> None:
        if (item := self.list.currentItem()) is not None:
            plugin = self._plugins[self.list.indexOfTopLevelItem(item)]
            lines = list(map(str, plugin.errors))
            if titles := Message.join([entry.title for entry in plugin.methods], ", "):
                lines.append(tr("Methods: {titles}", titles=titles))
            self.details.setText("\n".join([*lines, tr("Location: {location}", location=plugin.location)]))

    def _switch(self, item: QTreeWidgetItem) -> None:
        self._document.plugins.switch(item.text(0), on=item.checkState(0) == Qt.CheckState.Checked)

    def _ask_for_file(self) -> None:
        types = [(tr("Python files"), "*.py")]
        if path := ask_to_open(self, self._document, "plugins", tr("Add a plugin"), types):
            sentences = [tr(_TRUST_WARNING, name=path.name)]
            if (plugin_folder() / path.name).exists():
                sentences.append(tr("It will replace the plugin that has the same name."))
            confirm(self, Message.join(sentences), tr("Add the plugin"), lambda: self._add(path))

    def _add(self, path: Path) -> None:
        try:
            if path.suffix != ".py":
                template = Message("'{name}' is not a Python file. Choose a file that ends in .py.")
                raise Refusal.of("not_a_python_file", template, name=path.name)
            code = path.read_bytes()
            plugin_folder().mkdir(parents=True, exist_ok=True)
            with atomic_write(plugin_folder() / path.name) as file:
                file.write(code)
        except OSError as error:
            template = Message("Cannot add '{name}': {reason}. Check the file and the plugin folder.")
            warn(self, tr(template, name=path.name, reason=error.strerror))
        except Refusal as refusal:
            warn(self, refusal.message)
        self._document.plugins.reload()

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
            QDesktopServices.openUrl(QUrl.fromLocalFile(plugin_folder()))


def _state_of(plugin: Plugin) -> str:
    state = tr("{count:# method|# methods}" if plugin.enabled else "Switched off", count=len(plugin.methods))
    errors = tr("{count:# error|# errors}", count=len(plugin.errors))
    return f"{state}, {errors}" if plugin.errors else state
