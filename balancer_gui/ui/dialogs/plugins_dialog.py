"""The installed plugins: their methods and errors, and adding, reloading or switching one off."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QWidget

from ...engine.plugins.catalogue import Plugin
from ...engine.preferences import plugin_folder
from ...messages import Refusal, counted
from ...tables.writing.whole_file import whole_file
from ..state.document import Document
from ..theme import icon
from ..widgets import STRETCH, button, column, label, named, row
from .file_dialogs import ask_to_open
from .messages import confirm, warn


class PluginsDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Plugins")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._loaded_plugins, self._preferences = document.plugins, document.preferences
        self._plugins: tuple[Plugin, ...] = ()
        self.list = named(QTreeWidget(), "Plugins")
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels(["Plugin", "Version", "State"])
        self.details = label(wrap=True)
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setMinimumHeight(6 * self.fontMetrics().height())
        self.add, self.reload = (
            button("Add a file…", self._ask_for_file),
            button("Reload", self._loaded_plugins.reload),
        )
        where = f"Plugins come from installed packages, and from the .py files in {plugin_folder()}"
        if self._loaded_plugins.built_ins_only:
            where = "Balancer was started with built-ins only, so no other plugin is loaded."
        buttons = row(
            self.add,
            button("Open folder", self._open_folder),
            self.reload,
            STRETCH,
            button("Close", self.accept),
        )
        column(self.list, self.details, label(where, "muted", wrap=True), buttons, on=self, margin=14)
        self.resize(700, 440)
        self.list.currentItemChanged.connect(self._describe)
        self.list.itemChanged.connect(self._switch)
        self._loaded_plugins.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        was = current.text(0) if (current := self.list.currentItem()) else ""
        known, self._plugins = (
            {plugin.name for plugin in self._plugins},
            self._loaded_plugins.catalogue.plugins,
        )
        with QSignalBlocker(self.list):
            self.list.clear()
            for plugin in self._plugins:
                state = counted(len(plugin.methods), "method") if plugin.enabled else "switched off"
                errors = f", {counted(len(plugin.errors), 'error')}" if plugin.errors else ""
                item = QTreeWidgetItem(self.list, [plugin.name, plugin.version, state + errors])
                item.setCheckState(0, Qt.CheckState.Checked if plugin.enabled else Qt.CheckState.Unchecked)
                if plugin.errors:
                    item.setIcon(2, icon("error"))
                if (
                    plugin.name == was
                    or (plugin.name not in known and (known or plugin.errors))
                    or not self.list.currentItem()
                ):
                    self.list.setCurrentItem(item)
        self.list.setColumnWidth(0, max(self.list.sizeHintForColumn(0), 240))
        self._describe()

    def _describe(self) -> None:
        if (item := self.list.currentItem()) is not None:
            plugin = self._plugins[self.list.indexOfTopLevelItem(item)]
            methods = (
                [f"Methods: {', '.join(str(entry.title) for entry in plugin.methods)}"]
                if plugin.methods
                else []
            )
            self.details.setText("\n".join([*map(str, plugin.errors), *methods, f"From: {plugin.location}"]))

    def _switch(self, item: QTreeWidgetItem) -> None:
        self._loaded_plugins.switch(item.text(0), on=item.checkState(0) == Qt.CheckState.Checked)

    def _ask_for_file(self) -> None:
        if path := ask_to_open(self, self._preferences, "plugins", "Add a plugin", {"Python files": "*.py"}):
            replacing = (
                " It replaces the plugin of that name." if (plugin_folder() / path.name).exists() else ""
            )
            question = (
                "A plugin is a program. It can read, change and send anything that you can. "
                f"Add '{path.name}' only if you trust its author.{replacing}"
            )
            confirm(self, question, "Add", lambda: self._add(path))

    def _add(self, path: Path) -> None:
        try:
            if path.suffix != ".py":
                raise Refusal(f"'{path.name}' is not a Python file. Choose one that ends in .py.")
            code = path.read_bytes()
            plugin_folder().mkdir(parents=True, exist_ok=True)
            with whole_file(plugin_folder() / path.name) as file:
                file.write(code)
        except OSError as error:
            warn(self, f"Cannot add '{path.name}': {error.strerror}. Check the file and the plugin folder.")
        except Refusal as refusal:
            warn(self, str(refusal))
        self._loaded_plugins.reload()

    def _open_folder(self) -> None:
        try:
            plugin_folder().mkdir(parents=True, exist_ok=True)
        except OSError as error:
            warn(
                self,
                f"Cannot make the folder {plugin_folder()}: {error.strerror}. "
                "Name another in BALANCER_PLUGINS.",
            )
        else:
            QDesktopServices.openUrl(QUrl.fromLocalFile(plugin_folder()))
