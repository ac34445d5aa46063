"""Workbooks and ARFF, as whole processes."""

from .commands import balancer, python
from .measuring import Race
from .tables import customers

TO_EXCEL = """
import sys
import pandas as pd
pd.read_csv(sys.argv[1]).to_excel(sys.argv[2], index=False, engine="xlsxwriter")
"""
FROM_EXCEL = "import sys; import pandas as pd; pd.read_excel(sys.argv[1], engine='calamine')"


def rows(folder):
    csv, ours, theirs, arff = (folder / name for name in ("a.csv", "ours.xlsx", "theirs.xlsx", "a.arff"))
    customers(100_000).to_csv(csv, index=False)
    for path in (ours, arff):
        balancer("run", csv, "-o", path)()
    write_theirs = python(TO_EXCEL, csv, theirs)
    yield Race("CSV to xlsx, 100k x 21", 6, balancer("run", csv, "-o", ours), write_theirs, 3)
    yield Race("Open that workbook", 2, balancer("inspect", ours), python(FROM_EXCEL, ours))
    if not theirs.exists():
        write_theirs()
    yield Race("Open the one that pandas wrote", 2, balancer("inspect", theirs), python(FROM_EXCEL, theirs))
    yield Race("Open it as ARFF", 1 / 1.5, balancer("inspect", arff), balancer("inspect", csv))
