"""The window, the command line and reports work in any locale, and write the same files."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import pytest
from PySide6.QtCore import QDate, QLocale, Qt
from PySide6.QtWidgets import QApplication, QCalendarWidget

from balancer_gui.languages import ENGLISH, using_language
from balancer_gui.messages import Message, Refusal, date_text, plain_numbers
from balancer_gui.messages.collation import set_collation
from balancer_gui.messages.date_format import set_date_pattern
from balancer_gui.messages.message_json import text_from_json, text_to_json
from balancer_gui.messages.number_format import set_number_format
from balancer_gui.ui import widgets
from balancer_gui.ui.application import use_locale
from balancer_gui.ui.dialogs.import_dialog import ImportDialog
from balancer_gui.ui.editors.day_box import DayBox
from balancer_gui.ui.editors.typed_values import parse_date
from balancer_gui.ui.grids import ReadOnlyTable
from tests.support import GYM
from tests.ui.analyst import cells
from tests.ui.whole_program import run_app

# Turkish and Azerbaijani capitalise i as İ. They and German write a decimal comma.
LOCALES = ["tr_TR", *(pytest.param(name, marks=pytest.mark.slow) for name in ("az_AZ", "de_DE", "C"))]
JOB = """
from pathlib import Path
from pytest import MonkeyPatch
import locale
assert locale.setlocale(locale.LC_CTYPE).startswith(os.environ["LC_ALL"]), "The locale did not take effect."
analyst.monkeypatch, folder = MonkeyPatch(), Path(os.environ["FOLDER"])
wait_until(lambda: analyst.result is not None)
analyst.settle()
analyst.add("smote")
analyst.add("min-max")
for tab in range(analyst.space.tabs.count()):
    analyst.tab(analyst.space.tabs.widget(tab))
for ending in ("csv", "arff"):
    analyst.export(folder / f"window.{ending}")
analyst.save_plot(folder / "window.svg")
analyst.will_choose(folder / "window.html")
analyst.save_report()
os._exit(0)
"""


def variables_for(locale, folder):
    """Compile the locale into a folder, which needs no root."""
    if locale == "C":
        return {"LC_ALL": "C"}
    if not (shutil.which("localedef") and Path("/usr/share/i18n/locales", locale).exists()):
        pytest.skip("the system's package 'locales' is not installed")
    subprocess.run(["localedef", "-i", locale, "-f", "UTF-8", folder / f"{locale}.UTF-8"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": f"{locale}.UTF-8"}


def written_under(variables, folder):
    folder.mkdir()
    variables = variables | {"BALANCER_HOME": str(folder / "home")}
    ran = run_app(JOB, GYM, FOLDER=str(folder), **variables)
    assert ran.returncode == 0, ran.stderr
    steps = [
        "--step",
        "compute",
        "name=İş",
        "formula=if(month([joined]) > 6, 1.5, min([age], 2.5))",
        "--step",
        "smote",
    ]
    outputs = ["-o", "command.csv", "--save-recipe", "command.json", "--report", "command.html"]
    command = [
        sys.executable,
        "-c",
        "from balancer_gui.cli import start; exit(start())",
        "run",
        GYM,
        *steps,
        *outputs,
    ]
    ran = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    files = {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}
    return files | {"window.svg": re.sub(rb"m[0-9a-f]{12}-", b"", files["window.svg"])}  # Its ids are random.


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return written_under({"LC_ALL": "C.UTF-8"}, tmp_path_factory.mktemp("usual") / "files")


@pytest.mark.slow
@pytest.mark.parametrize("locale", LOCALES)
def test_the_main_job_writes_the_same_files(locale, usual, tmp_path):
    written = written_under(variables_for(locale, tmp_path), tmp_path / "files")
    assert written.keys() == usual.keys()
    assert {"window.csv", "window.html", "command.csv", "command.html"} <= written.keys()
    assert [name for name in written if written[name] != usual[name]] == []


@pytest.fixture
def in_locale(qapp):
    yield lambda name: use_locale(QLocale(name))
    set_number_format(None)
    set_date_pattern(None)
    set_collation(None)


@pytest.fixture
def visits(tmp_path):
    lines = [
        "iso,day_first,unclear,zoned,visit_date,size,class",
        "2026-12-31,31/12/2026,01/02/2026,31/12/2026 11:30 PM +03:00,20261231,1.5,a",
        "2027-01-02,02/01/2027,03/04/2026,02/01/2027 09:00 AM +03:00,20270102,2.5,b",
        *(f"2025-06-{n},{n}/06/2025,05/06/2026,,202506{n},{n}.5,{'aab'[n % 3]}" for n in range(10, 30)),
    ]
    (tmp_path / "visits.csv").write_text("\n".join(lines))
    return tmp_path / "visits.csv"


@pytest.mark.parametrize(
    ("locale", "day", "month"),
    [
        ("tr_TR", "05.03.2026", "03.2026"),
        ("en_US", "03/05/2026", "03/2026"),
        ("C", "2026-03-05", "2026-03"),
        ("hu_HU", "2026. 03. 05.", "2026. 03."),
        ("bg_BG", "05.03.2026", "03.2026"),
        ("ar_EG", "05/03/2026", "03/2026"),
    ],
)
def test_a_message_shows_the_locales_dates_and_stores_iso_dates(in_locale, locale, day, month):
    in_locale(locale)
    values = [date(2026, 3, 5), datetime(2026, 3, 5, 23, 30), date_text("2026-03"), "2026-03-05"]
    message = Message.join([Message("{x}", x=value) for value in values], "; ")
    kept = text_from_json(json.loads(json.dumps(text_to_json(message))))
    assert str(message) == str(kept) == f"{day}; {day} 23:30:00; {month}; 2026-03-05"
    iso = "2026-03-05; 2026-03-05 23:30:00; 2026-03; 2026-03-05"
    assert message.english == kept.english == iso
    for block in (plain_numbers(), using_language(ENGLISH)):
        with block:
            assert str(message) == iso
    box = DayBox("Day")
    box.show_day(date(2026, 3, 5))
    assert box.text() == day


@pytest.mark.parametrize(
    ("locale", "typed", "day"),
    [
        ("tr_TR", "01.01.2026", date(2026, 1, 1)),
        ("tr_TR", "1.2.2026", date(2026, 2, 1)),
        ("tr_TR", "2026-02-01", date(2026, 2, 1)),
        ("en_US", "2/1/2026", date(2026, 2, 1)),
        ("tr_TR", "31.02.2026", None),
        ("tr_TR", "01.02.26", None),
        ("tr_TR", "01.02.2026 10:30", None),
    ],
)
def test_a_day_box_gives_the_day_that_was_typed_or_a_message(in_locale, qtbot, locale, typed, day):
    in_locale(locale)
    box = DayBox("Day")
    qtbot.addWidget(box)
    box.show_day(date(2026, 12, 31))
    chosen, refused = [], []
    box.chosen.connect(chosen.append)
    box.refused.connect(refused.append)
    box.selectAll()
    qtbot.keyClicks(box, typed)
    box.show_day(date(2026, 12, 31))  # A refresh of the window must not wipe the text.
    qtbot.keyClick(box, Qt.Key.Key_Return)
    assert chosen == ([day] if day else [])
    assert [typed in message for message in refused] == ([] if day else [True])


def test_a_day_box_takes_a_day_from_its_calendar(in_locale, qtbot):
    in_locale("tr_TR")
    box = DayBox("Day")
    qtbot.addWidget(box)
    box.show_day(date(2026, 12, 31))
    box.open_calendar.trigger()
    calendar = box.findChild(QCalendarWidget)
    assert calendar.selectedDate() == QDate(2026, 12, 31)
    with qtbot.waitSignal(box.chosen) as chosen:
        calendar.clicked.emit(QDate(2026, 2, 1))
    assert (chosen.args, box.text()) == ([date(2026, 2, 1)], "01.02.2026")


def test_every_locale_reads_the_dates_that_it_shows(in_locale):
    anything = QLocale.Language.AnyLanguage, QLocale.Script.AnyScript, QLocale.Country.AnyCountry
    for name in {locale.name() for locale in QLocale.matchingLocales(*anything)}:
        in_locale(name)
        for iso in ("2026-03-05", "2026-03-05 23:30:00"):
            assert parse_date(str(date_text(iso))) == parse_date(iso) == iso, name


@pytest.mark.parametrize(("locale", "typed"), [("tr_TR", "5.3.2026"), ("en_US", "3/5/2026")])
def test_a_typed_date_is_read_in_the_locales_order_only_with_its_separator(in_locale, locale, typed):
    in_locale(locale)
    assert parse_date(typed) == "2026-03-05"
    with pytest.raises(Refusal, match="two ways"):
        parse_date(typed.translate(str.maketrans("./", "/.")))


@pytest.mark.parametrize(
    ("locale", "first", "last"),
    [("tr_TR", "31.12.2026", "02.01.2027"), ("en_US", "12/31/2026", "01/02/2027")],
)
def test_the_window_shows_the_locales_dates_and_sorts_them_by_time(
    in_locale, analyst, visits, locale, first, last
):
    in_locale(locale)
    analyst.open(visits)
    columns = analyst.tab(analyst.space.columns)
    assert str(columns.model.overview.profiles["day_first"].summary).endswith(f" to {last}")
    table = analyst.tab(analyst.space.table)
    shown = [table.model.index(0, position).data() for position in range(2, 7)]
    assert shown == [first, first, "01/02/2026", f"{first} 23:30:00+03:00", first]
    table.grid.horizontalHeader().setSortIndicator(3, Qt.SortOrder.DescendingOrder)
    analyst.settle()
    assert [table.model.index(row, 3).data() for row in (0, 1)] == [last, first]
    analyst.menu("Import settings")
    assert cells(analyst.dialog(ImportDialog).preview)[1][:5] == shown


def test_exports_recipes_and_copied_cells_are_the_same_in_every_locale(in_locale, analyst, visits, tmp_path):
    written = []
    for locale in ("C", "tr_TR", "en_US"):
        in_locale(locale)
        analyst.open(visits)
        (folder := tmp_path / locale).mkdir()
        analyst.click(analyst.tab(analyst.space.table).copy_button)
        analyst.export(folder / "out.csv")
        analyst.will_choose(folder / "recipe.json")
        analyst.menu("Save the recipe as…")
        files = [(folder / name).read_bytes() for name in ("out.csv", "recipe.json")]
        written.append([QApplication.clipboard().text(), *files])
    assert "2026-12-31\t31/12/2026" in written[0][0]
    assert written[0] == written[1] == written[2]


def test_a_small_table_copies_iso_dates(in_locale):
    in_locale("tr_TR")
    table = ReadOnlyTable("Preview")
    table.fill([["id", "day"], ["7", date_text("2026-12-31")]])
    assert table.item(0, 1).text() == "31.12.2026"
    table.selectAll()
    for copy in (table.copy_selection, table.copy_all):
        QApplication.clipboard().clear()
        copy()
        assert QApplication.clipboard().text() == "id\tday\n7\t2026-12-31"


def test_a_box_takes_its_percent_sign_from_the_translation(analyst, monkeypatch):
    box = analyst.space.recipe.hold_out.share
    monkeypatch.setattr(widgets, "tr", lambda _, percent: f"%{percent}")
    widgets.show_percent_sign(box)
    assert box.text() == "%20"
    assert box.valueFromText("%12,5") == 12.5
