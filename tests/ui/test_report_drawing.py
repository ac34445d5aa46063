"""The window responds while it draws a report, and the drawing can be cancelled."""

from balancer_gui.ui import report_pictures
from tests.ui.analyst import wait_until


def test_cancel_stops_a_report_between_its_pictures(two_classes, tmp_path, monkeypatch):
    drawn = []
    image_of = report_pictures.image_of
    monkeypatch.setattr(report_pictures, "image_of", lambda figure: drawn.append(1) or image_of(figure))
    two_classes.will_choose(tmp_path / "report.html")
    two_classes.save_report(wait=False)
    wait_until(lambda: drawn)
    two_classes.window.writer.cancel()
    two_classes.settle()
    assert drawn == [1]
    assert not (tmp_path / "report.html").exists()
