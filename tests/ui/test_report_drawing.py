"""A report gets the pictures that are wanted, and their drawing can be cancelled."""

from PySide6.QtGui import QImage

from balancer_gui.ui import report_pictures
from tests.support import GYM
from tests.ui.analyst import wait_until


def test_cancel_stops_a_report_between_its_pictures(two_classes, tmp_path, monkeypatch):
    drawn = []
    printout = report_pictures.Printout
    monkeypatch.setattr(report_pictures, "Printout", lambda figure: drawn.append(1) or printout(figure))
    two_classes.will_choose(tmp_path / "report.html")
    two_classes.save_report(wait=False)
    wait_until(lambda: drawn)
    two_classes.window.writer.cancel()
    two_classes.settle()
    assert drawn == [1]
    assert not (tmp_path / "report.html").exists()


def test_only_the_wanted_pictures_are_made(analyst, monkeypatch):
    analyst.open(GYM)
    monkeypatch.delattr(report_pictures, "SceneMaker")
    assert list(report_pictures.draw_offscreen(analyst.result, None, ["boxes"])) == []
    analyst.add("min_max")
    pictures = report_pictures.draw_offscreen(analyst.result, None, ["boxes", "rates", "correlations"])
    assert [name.split()[0] for name in pictures] == ["boxes", "rates", "rates", "rates", "correlations"]
    assert list(pictures)[1] == "rates visits_a_month"
    for picture in pictures.values():
        image = QImage.fromData(picture.png)
        assert (image.width(), image.dotsPerMeterX()) == (1890, 11811)
