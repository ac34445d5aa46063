import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

PARTS = (
    "categories",
    "methods",
    "more_methods",
    "preparing",
    "combining",
    "hard_cases",
    "files",
    "formats",
    "process",
    "wide",
    "evaluation",
    "predicting",
    "describing",
    "drawing",
    "pauses",
    "growth",
    "ten_million",
)
# Both sides run as they would for a user: with the default threads, and not compiled anew at each start.
OVERRIDES = ("OPENBLAS_", "PYTHONDONTWRITEBYTECODE")

parser = ArgumentParser(prog="python -m tests.benchmarks", description="Print the table of measured ratios.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
parser.add_argument("--only", default="", help="only the rows whose name holds this text")
parser.add_argument(
    "--here", action="store_true", help="run in this process, with its environment, as for a profiler"
)
flags = parser.parse_args()

if flags.here:
    from .measuring import print_rows

    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"BALANCER_HOME": folder, "QT_QPA_PLATFORM": "offscreen"}
        for part in flags.parts:
            print_rows(import_module(f".{part}", __package__).rows(Path(folder)), flags.only)
else:
    print("| Work | Balancer | Peer | Measured | Target | Met |\n|---|---|---|---|---|---|", flush=True)
    plain = {name: value for name, value in os.environ.items() if not name.startswith(OVERRIDES)}
    for part in flags.parts or PARTS:
        subprocess.run(
            [sys.executable, "-m", __package__, part, "--only", flags.only, "--here"], env=plain, check=True
        )
