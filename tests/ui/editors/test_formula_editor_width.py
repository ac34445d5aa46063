"""Checks that the condition builder fits the narrow panel, also when its text is translated."""

import pytest

from balancer_gui import languages
from balancer_gui.engine.plugins.options import Option
from balancer_gui.messages import Message
from balancer_gui.ui.editors.formula_editor import FormulaEditor
from tests import pseudo_language


@pytest.mark.slow
def test_several_conditions_fit_a_narrow_panel_with_longer_text(qtbot, monkeypatch):
    monkeypatch.setattr(languages, "_program_language", pseudo_language.install())
    editor = FormulaEditor(Option("where", Message("Where"), Message(""), "formula", "", names="rows"))
    qtbot.addWidget(editor)
    editor.display("AND([a] <> 1, NOT(ISBLANK([b])))", None)
    editor.show()
    assert editor.builder.join.isVisible()
    assert editor.minimumSizeHint().width() <= 280
