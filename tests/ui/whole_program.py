"""Starts the window as users do, in a process of its own."""

import os
import subprocess
import sys
import textwrap

from tests.support import ROOT


def run_app(script, *arguments, **variables):
    """Run the real entry point. `script` is the body of a function of the analyst."""
    driver = f"""
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from balancer_gui.ui import app
from tests.ui.analyst import Analyst, wait_until

def act(analyst):
{textwrap.indent(textwrap.dedent(script), "    ")}

def show(window, file, usual=app.show):
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(3))
    QTimer.singleShot(0, lambda: act(Analyst(window, None)))
    usual(window, file)

app.show = show
app.main()
"""
    command = [sys.executable, "-c", driver, *map(str, arguments)]
    return subprocess.run(
        command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True, timeout=90
    )
