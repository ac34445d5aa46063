"""These tests read and write files through the window."""

import json
import re

from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from balancer_gui.ui.dialogs.import_dialog import ImportDialog
from tests.support import FAULTS, ROOT, TWO_CLASSES, run
from tests.tables.opening import opened


def test_a_plugins_file_opens_while_the_plugin_is_still_loading(start, plugin_folder, tmp_path):
    guide = (ROOT / "docs" / "writing-a-plugin.md").read_text("utf-8")
    plugin = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)[-1]
    (plugin_folder / "lines.py").write_text(plugin)
    (path := tmp_path / "t.jsonl").write_text(
        "".join(f'{{"x": {n}.5, "y": "{"aab"[n % 3]}"}}\n' for n in range(9))
    )
    analyst = start()
    analyst.window.document.plugins._all = None
    analyst.window.open(path)
    analyst.window.document.plugins.reload()
    analyst.settle()
    assert len(analyst.result.last) == 9
    analyst.press("Export…")
    assert analyst.dialog(ExportDialog).format.value == ("jsonl", "")


def test_one_workbook_and_a_file_for_spss(analyst, tmp_path):
    analyst.open(TWO_CLASSES)
    analyst.window.document.edit(analyst.result.recipe.with_hold_out(0.25), "holding out")
    analyst.settle()
    analyst.press("Export…")
    dialog = analyst.dialog(ExportDialog)
    dialog.file.setText(str(tmp_path / "t.xlsx"))
    dialog.one_workbook.setChecked(True)
    analyst.click(dialog.export)
    assert [path.name for path in tmp_path.iterdir()] == ["t.xlsx"]
    assert opened(tmp_path / "t.xlsx").source.sheets == ("Training", "Test", "Steps")
    analyst.export(tmp_path / "t.sav")
    assert len(run(tmp_path / "t-test.sav").last) == 5


def test_a_recipe_saved_after_an_arff_export_keeps_the_header(analyst, tmp_path):
    analyst.open(TWO_CLASSES)
    analyst.export(tmp_path / "t.arff")
    analyst.will_choose(tmp_path / "r.json")
    analyst.menu("Save the recipe as…")
    assert json.loads((tmp_path / "r.json").read_text())["header"]["LABEL"]["labels"] == ["A", "B"]


def test_hidden_cells_are_left_out_by_a_click_and_brought_back_in_the_settings(analyst):
    analyst.open(FAULTS / "hidden-rows.xlsx")
    analyst.press("Leave out hidden cells")
    assert len(analyst.result.last) == 10
    analyst.menu("Import settings…")
    dialog = analyst.dialog(ImportDialog)
    dialog.skip_hidden.setChecked(False)
    analyst.settle()
    analyst.click(dialog.open_button)
    assert len(analyst.result.last) == 30
