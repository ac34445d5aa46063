"""The analyst ticks a report's sections and chooses its format, and both are remembered."""

import docx

from balancer_gui.ui.dialogs.report_dialog import ReportDialog


def opened(analyst):
    analyst.menu("Save a report")
    return analyst.dialog(ReportDialog)


def test_the_ticked_sections_are_written_and_remembered(two_classes, tmp_path):
    dialog = opened(two_classes)
    assert dialog.format.currentText() == "Word document"
    assert not dialog.sections["models"].isEnabled()
    assert "evaluate the recipe first" in dialog.sections["models"].text()
    for box in dialog.sections.values():
        box.click()
    assert not dialog.save.isEnabled()
    dialog.sections["descriptives"].click()
    two_classes.will_choose(tmp_path / "r.docx", tmp_path / "r.pdf")
    two_classes.click(dialog.save)
    paragraphs = docx.Document(tmp_path / "r.docx").paragraphs
    assert [one.text for one in paragraphs if one.style.name == "Heading 1"] == ["Descriptive statistics"]

    dialog = opened(two_classes)
    dialog.format.setCurrentIndex(1)
    two_classes.click(dialog.save)
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")

    later = ReportDialog(two_classes.window, two_classes.document.preferences, is_evaluated=True)
    assert [name for name, box in later.sections.items() if box.isChecked()] == ["descriptives", "models"]
    assert later.format.currentText() == "PDF"
