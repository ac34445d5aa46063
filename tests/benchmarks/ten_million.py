"""Open, balance, draw and export in the real window, each size in a process of its own."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from balancer_gui.engine.output.export import ExportSettings, export_result

from .measuring import Limit, megabytes
from .tables import MILLION, as_csv, clustered
from .window import add, settle, start


def rows(folder):
    figures = {}
    for millions in (1, 10):
        command = [sys.executable, "-m", __name__, as_csv(clustered(millions * MILLION, 8), folder)]
        clustered.cache_clear()
        figures[millions] = [
            *map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())
        ]
    (small, _), (large, peak) = figures.values()
    yield Limit("10M x 8 opened, balanced, drawn and exported: peak memory", "MB", lambda: peak, 8000)
    name = f"The same: time per row against 1M ({large:.1f} s and {small:.1f} s)"
    yield Limit(name, "%", lambda: 100 * large / 10 / small, 200)


if __name__ == "__main__":
    source, window = Path(sys.argv[1]), start()
    began = time.perf_counter()
    window.open(source)
    settle(window)
    add(window, "smote")
    settle(window)
    output = source.with_name("out.csv")
    window.writer.write(
        output, partial(export_result, window.document.result, ExportSettings(output)), "Done"
    )
    settle(window)
    assert output.stat().st_size > 1.5 * source.stat().st_size
    print(time.perf_counter() - began, megabytes("VmHWM"))
    window.close()
