"""Provides the controls that choose an evaluation's model, and that pin a recipe for later comparison."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import count
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QPushButton, QWidget

from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...evaluation.model_choice import BEST, BEST_TITLE, SIMPLEST_FIRST
from ...messages import Message, ShortList, tr
from ..editors.basic_editors import Editor
from ..panels.options_panel import editor_for
from ..searching import Picker
from ..state.document import Document
from ..widgets import STRETCH, Dialog, button, column, label, row, tooltip


class ModelPicker(QWidget):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._plugins = document.plugins
        self._options: dict[str, dict[str, Any]] = defaultdict(dict)
        self.picker = Picker(tr("Model"), lambda _: self._follow_choice(), letters=22)
        self._options_button = button(tr("Set model options…"), self._ask_for_options)
        self.editors: dict[str, Editor] = {}
        row(label(tr("Model:")), self.picker, self._options_button, STRETCH, on=self)
        self._plugins.changed.connect(self._offer)
        self._offer()

    @property
    def model(self) -> str:
        return self.picker.value or "linear"

    @property
    def options(self) -> dict[str, Any]:
        return dict(self._options[self.model])

    def choose(self, model: str, options: Mapping[str, Any] | None = None) -> None:
        """Select the model. Without `options`, it keeps those that it had."""
        if options is not None:
            self._options[model] = dict(options)
        self._offer(model)

    def _offer(self, model: str = "") -> None:
        models = self._plugins.catalogue.models
        choices = [(entry.title, entry.id) for entry in models.values()]
        if BEST not in models and len(self._automatic_titles()) > 1:
            choices.append((BEST_TITLE, BEST))
        self.picker.offer(choices, model or self.model)
        self._follow_choice()

    def _automatic_titles(self) -> list[Message]:
        models = self._plugins.catalogue.models
        return [models[name].title for name in SIMPLEST_FIRST if name in models]

    def _follow_choice(self) -> None:
        entry = self._plugins.catalogue.models.get(self.model)
        hint = entry.summary if entry else ""
        if entry is None and self.model == BEST:
            hint = Message("Balancer tries {titles}, and uses the best.", titles=self._automatic_titles())
        self.picker.setToolTip(tooltip(hint))
        self._options_button.setEnabled(bool(entry and entry.options))
        self.changed.emit()

    def _ask_for_options(self) -> None:
        entry = self._plugins.catalogue.model(self.model)
        dialog = Dialog(self, entry.title)
        form = QFormLayout()
        self.editors = {option.name: editor_for(option) for option in entry.options}
        for option in entry.options:
            editor = self.editors[option.name]
            editor.display(self.options.get(option.name, option.default), None)
            editor.setToolTip(tooltip(option.help))
            editor.changed.connect(partial(self._change, entry.id, option.name, editor))
            form.addRow(label("" if editor.wide else option.title), editor)
        close = row(STRETCH, button(tr("Close"), dialog.accept))
        column(label(entry.summary, "muted", wrap=True), form, close, on=dialog, margin=14)
        dialog.setMinimumWidth(420)
        dialog.open()

    def _change(self, model: str, name: str, editor: Editor, value: Any) -> None:
        """Store the option under `model`. A half-typed box may report only after another is chosen."""
        self._options[model][name] = value
        editor.display(value, None)
        self.changed.emit()


class PinButton(QPushButton):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._numbers = count(1)
        self._pinned: dict[str, RecipeSpec] = {}
        self.clicked.connect(lambda: document.with_result(self._toggle))
        document.recipe_changed.connect(self._show)
        document.opened.connect(self._forget_table)
        self._show()

    def others(self, recipe: RecipeSpec) -> dict[str, RecipeSpec]:
        """Return the pinned recipes whose steps differ from this one's, by title."""
        return {title: pinned for title, pinned in self._pinned.items() if pinned.steps != recipe.steps}

    def _toggle(self, result: Result) -> None:
        if (others := self.others(result.recipe)) != self._pinned:
            self._pinned = others
        else:
            titles = [outcome.title for outcome in result.outcomes if outcome.step]
            name = tr("Pinned recipe {number:d}", number=next(self._numbers))
            template = Message("{name}: {steps}" if titles else "{name}: no steps")
            self._pinned[tr(template, name=name, steps=ShortList.of(titles, 3))] = result.recipe
            text = tr("The steps are pinned as {name!q}. Change them, and then compare methods.", name=name)
            self._document.message_posted.emit(text)
        self._show()
        self.changed.emit()

    def _forget_table(self) -> None:
        self._pinned = {}
        self._numbers = count(1)
        self._show()

    def _show(self) -> None:
        self.setText(
            tr(
                "Pin this recipe"
                if self.others(self._document.recipe) == self._pinned
                else "Unpin this recipe"
            )
        )
        hint = tr("A pinned recipe is included when you compare methods.")
        pinned = tr("Pinned recipes: {titles}.", titles="; ".join(self._pinned)) if self._pinned else ""
        self.setToolTip(tooltip(Message.join([hint, pinned])))
