"""The built app's two programs start here, and are told apart by their names."""

import runpy
import sys
from pathlib import Path

if sys.argv[1:3] == ["-m", "balancer_plugins.readstat_process"]:
    runpy.run_module(sys.argv[2], run_name="__main__")
elif Path(sys.executable).stem.lower() == "balancer":
    from balancer_gui import cli

    sys.exit(cli.start())
else:
    from balancer_gui.ui import app

    app.main()
