"""The longest pause of the event loop during each long job at 1M x 30, and how soon Cancel stops it."""

import time
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer

from balancer_gui.engine.output.deliver import Delivery, deliver

from .measuring import Limit
from .tables import MILLION, as_csv, clustered
from .window import add, run_until, settle, start


def longest_pause(window, begin):
    ticks, timer = [time.perf_counter()], QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    begin()
    settle(window)
    timer.stop()
    return 1000 * max(later - earlier for earlier, later in pairwise(ticks))


def slowest_cancel(window, begin, worker):
    """Until the thread has really stopped. The window itself goes on at once."""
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
    source, window = as_csv(clustered(MILLION, 30), folder), start()
    clustered.cache_clear()
    document = window.document

    def export():
        window.writer.write(
            partial(deliver, document.result, Delivery(folder / "out.csv")), "Writing", "Done"
        )

    def table():
        window.workspace.tabs.setCurrentWidget(window.workspace.table)
        return window.workspace.table.grid

    def search_afresh():
        options = document.recipe.steps[0].options
        document.edit(document.recipe.with_step_changed(0, options={**options, "k": options["k"] + 1}), "k")

    jobs = {
        "opening, with advice": lambda: window.open(source),
        "running SMOTE, with checks and advice": lambda: add(window, "smote"),
        "running min-max, with checks and advice": lambda: add(window, "min_max"),
        "sorting": lambda: table().horizontalHeader().setSortIndicator(4, Qt.SortOrder.AscendingOrder),
        "select-all": lambda: table().selectAll(),
        "CSV export": export,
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
