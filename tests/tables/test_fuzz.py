"""Damaged files give a table or a refusal, and nothing else."""

import random

import pyarrow as pa

from balancer_gui.api.errors import Refusal
from balancer_gui.tables.reading import read_file
from balancer_gui.tables.settings import TableSettings
from balancer_gui.tables.table import TableMaker
from balancer_gui.tables.writing import Dialect, Output, write_files
from tests.support import DATA

FORMS = [path.read_bytes() for path in sorted((DATA / "saved-forms").iterdir())]
BITS = [*"\"',;\t\n\r {}%?\\\0ş", "", "1.234", "1,5", "-0", "1e999", "NA", "007", "9" * 25, "2024-02-30"]
BITS += ["01.02.2024", "12%", "$5", "(3)", "Total", "a", "1", "2.5", "inf", "@data", "sep=;", "=1"]


def messy(rng):
    if rng.random() < 0.5:
        data = bytearray(rng.choice(FORMS))
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 9, 200])] = rng.choice(BITS).encode()
        return bytes(data)
    pools = [rng.sample(BITS, rng.randint(1, 3)) for _ in range(rng.randint(1, 4))]
    kinds = ["numeric", "string", "date", "{a,1}"]
    arff = "".join(f"@attribute c{j} {rng.choice(kinds)}\n" for j in range(len(pools)))
    names = ",".join(f"c{j}" for j in range(len(pools)))
    head = rng.choice(["", f"{names}\n", f"@relation r\n{arff}@data\n"])
    rows = [",".join(map(rng.choice, pools)) for _ in range(rng.randint(0, 12))]
    return (head + "\n".join(rows)).replace(",", rng.choice(",,;\t")).encode()


def outcome(seed, folder):
    rng, path = random.Random(seed), folder / "in.csv"
    path.write_bytes(messy(rng))
    try:
        table = TableMaker(read_file(path, TableSettings().reading)).make(TableSettings())
        out = folder / f"out.{rng.choice(['csv', 'csv', 'arff', 'parquet', 'xlsx'])}"
        write_files({out: output_of(table)}, Dialect())
    except Refusal:
        return "refused"
    return "table"


def output_of(table):
    columns = table.columns.values()
    return Output(pa.table({c.name: c.values for c in columns}), {c.name: c.kind for c in columns})


def test_only_tables_or_refusals(tmp_path):
    assert {outcome(seed, tmp_path) for seed in range(200)} == {"table", "refused"}
