"""Whole processes to time, start-up included."""

import subprocess
import sys
from functools import partial

OUR_COMMAND = "import sys; from balancer_gui.cli import start; sys.exit(start())"
TELL_PEAK = """
import atexit, re
atexit.register(lambda: print(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]))
"""
THEIR_SCRIPT = """
import sys
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.preprocessing import MinMaxScaler

frame = pd.read_csv(sys.argv[1])
numbers, labels = SMOTE().fit_resample(frame.drop(columns="label"), frame["label"])
scaled = MinMaxScaler().set_output(transform="pandas").fit_transform(numbers)
scaled.assign(label=labels).to_csv(sys.argv[2], index=False)
"""


def python(script, *arguments):
    return partial(
        subprocess.run, [sys.executable, "-c", script, *arguments], check=True, capture_output=True
    )


def balancer(*arguments):
    return python(OUR_COMMAND, *arguments)


def peak_megabytes(*arguments):
    return int(python(TELL_PEAK + OUR_COMMAND, *arguments)().stdout.split()[-1]) / 1024


def csv_to_csv(source):
    """SMOTE and min-max, by Balancer and by a script."""
    ours, theirs = (source.with_name(f"{name}.csv") for name in ("ours", "theirs"))
    steps = ("--step", "smote", "--step", "min_max")
    return balancer("run", source, "-o", ours, *steps), python(THEIR_SCRIPT, source, theirs)
