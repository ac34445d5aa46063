"""Measures the event loop's longest pause in each long job, and how soon Cancel stops it."""

import time
from functools import partial
from itertools import pairwise
from unittest.mock import patch

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMenu

from balancer_gui.engine.output.export import ExportSettings, export_result
from balancer_gui.engine.plugins.method_search import Section
from balancer_gui.ui.actions import picture_actions
from balancer_gui.ui.actions.export_actions import ExportActions
from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from balancer_gui.ui.dialogs.picture_dialog import PictureDialog
from balancer_gui.ui.dialogs.report_dialog import ReportDialog

from .measuring import Limit
from .preparing import raw
from .tables import MILLION, as_csv, clustered
from .window import add, run_until, settle, start


def longest_pause(window, begin):
    ticks = [time.perf_counter()]
    timer = QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.setInterval(2)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    begin()
    settle(window)
    timer.stop()
    return 1000 * max(later - earlier for earlier, later in pairwise(ticks))


def slowest_cancel(window, begin, worker):
    """Time it until the thread has really stopped. The window itself goes on at once."""
    waits = []
    for delay in (0.1, 0.3, 0.6, 1.0, 1.5, 2.5):
        begin()
        end = time.perf_counter() + delay
        run_until(lambda end=end: time.perf_counter() > end or worker.idle)
        pressed = time.perf_counter()
        window.status.progress_indicator.cancel()
        run_until(lambda: worker.idle)
        waits.append(time.perf_counter() - pressed)
        settle(window)
    return 1000 * max(waits)


def rows(folder):
    source = as_csv(clustered(MILLION, 30), folder)
    window = start()
    clustered.cache_clear()
    document = window.document

    def export():
        path = folder / "out.csv"
        window.writer.write(path, partial(export_result, document.result, ExportSettings(path)), "Done")

    def table():
        window.workspace.show_view(window.workspace.table)
        settle(window)  # Until its rows arrive, there is no column to sort by.
        return window.workspace.table.grid

    def evaluate():
        window.workspace.show_view(view := window.workspace.evaluation)
        view.evaluate.click()

    def open_export_dialog():
        window.export_actions.export_table()
        QTimer.singleShot(0, window.findChild(ExportDialog).close)

    def save_report():
        with patch.object(ExportActions, "_ask", lambda *_: folder / "report.pdf"):
            window.export_actions.save_report(document.result)
            window.findChild(ReportDialog).save.click()

    def search_afresh():
        options = document.recipe.steps[0].options
        document.edit(document.recipe.with_step_changed(0, options={**options, "k": options["k"] + 1}), "k")

    jobs = {
        "opening, with advice": lambda: window.open(source),
        "previewing SMOTE": lambda: window.workspace.recipe.offer_methods(Section.BALANCE),
        "closing the preview": lambda: window.workspace.recipe.menu.close(),
        "running SMOTE, with checks and advice": lambda: add(window, "smote"),
        "running min-max, with checks and advice": lambda: add(window, "min_max"),
        "distributions": lambda: window.workspace.show_view(window.workspace.distributions),
        "class rate": lambda: window.workspace.distributions.show_chart("rates"),
        "box plots": lambda: window.workspace.distributions.show_chart("boxes"),
        "correlations": lambda: window.workspace.distributions.show_chart("correlations"),
        "descriptive statistics": lambda: window.workspace.show_descriptives(),
        "row flow": lambda: window.workspace.show_row_flow(),
        "sorting": lambda: table().horizontalHeader().setSortIndicator(4, Qt.SortOrder.AscendingOrder),
        "select-all": lambda: table().selectAll(),
        "CSV export": export,
        "evaluating": evaluate,
        "the export dialog": open_export_dialog,
        "saving a report": save_report,
    }
    for name, begin in jobs.items():
        yield Limit(f"Longest pause at 1M x 30: {name}", "ms", partial(longest_pause, window, begin), 100)
    for name, begin, worker in (
        ("running", search_afresh, document.worker),
        ("CSV export", export, window.writer.worker),
        ("opening", partial(window.open, source), document.worker),
    ):
        yield Limit(
            f"Slowest Cancel at 1M x 30: {name}", "ms", partial(slowest_cancel, window, begin, worker), 500
        )
    window.close()
    yield from preparing_rows(folder)
    yield from figure_rows(folder)


def preparing_rows(folder):
    (folder := folder / "raw").mkdir()
    source = as_csv(raw(), folder)
    window = start()
    clustered.cache_clear()
    window.open(source)
    settle(window)
    space = window.workspace

    def choose(column, *path):
        space.context_menus.show_for_columns([column], space.pos())
        menu = space.context_menus.menu
        for text in path[:-1]:
            menu = next(sub for sub in menu.findChildren(QMenu) if sub.title().startswith(text))
            menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text().startswith(path[-1])).trigger()
        space.context_menus.menu.close()

    def add_with(method, columns=None, **options):
        step = window.document.plugins.catalogue.entry(method).step(options, columns)
        window.document.add_step(step, method)

    jobs = {
        "the Columns tab": lambda: space.show_view(space.columns),
        "dropping a column": partial(choose, "x1", "Drop"),
        "renaming": partial(add_with, "rename", names={"x2": "a"}),
        "removing rows": partial(add_with, "remove_rows", where="[x0] > 4"),
        "dropping rows with missing values": partial(choose, "x4", "Fill missing values", "Drop"),
        "recoding": partial(add_with, "recode", ("c12",), labels={"v1": "other"}),
        "computing": partial(add_with, "compute", formula="[x5] / [x6]"),
        "making a target": partial(choose, "x7", "Make a target"),
        "one-hot": partial(choose, "c30", "Encode", "One-hot"),
        "model-ready": window.document.make_model_ready,
    }
    for name, begin in jobs.items():
        yield Limit(
            f"Longest pause at 1M x 30, preparing: {name}", "ms", partial(longest_pause, window, begin), 100
        )
    window.close()


def figure_rows(folder):
    """Measure both kinds of figure: a million rows are drawn by density, and 24,000 as single markers."""

    def pause_in_saving(count, ending):
        path = folder / f"figure-{count}.{ending}"
        window = start()
        window.open(as_csv(clustered(count, 8), folder))
        settle(window)

        def save():
            with patch.object(picture_actions, "ask_to_save", lambda *_: path):
                window.picture_actions.save()
                window.findChild(PictureDialog).save.click()

        pause = longest_pause(window, save)
        assert path.exists()
        window.close()
        return pause

    for count in (MILLION, 24_000):
        for ending in ("png", "pdf"):
            name = f"Longest pause in saving a figure of {count:,} rows as {ending.upper()}"
            yield Limit(name, "ms", partial(pause_in_saving, count, ending), 100)
