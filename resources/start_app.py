"""The built app's two programs start here, and are told apart by their names."""

import sys
from pathlib import Path

if Path(sys.executable).stem == "balancer":
    from balancer_gui import cli

    sys.exit(cli.main())
else:
    from balancer_gui.ui import app

    app.main()
