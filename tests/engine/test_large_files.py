"""Applying a recipe in parts gives what applying it whole does."""

import gzip
import warnings

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest

from balancer_gui import Recipe
from balancer_gui.engine.output import applying
from balancer_gui.tables.reading import sections as parts
from tests.support import blobs

ROWS = 3000


@pytest.fixture
def frame():
    numbers = blobs([ROWS - 100, 100]).round(4)
    remarks = [f'çok\n"{n}"' if n % 3 else "a; b" for n in range(ROWS)]
    return numbers.assign(code=[f"{n:05}" for n in range(ROWS)], remark=remarks, n=np.arange(ROWS) % 7)


@pytest.fixture
def apply(balancer, frame, tmp_path, monkeypatch):
    steps = [{"method": "min_max", "columns": ["x0", "x1"]}]
    Recipe({"format_version": 1, "steps": steps}).run(frame[:500]).recipe.save(tmp_path / "r.json")

    def run(source, output, part_bytes, *flags, status=0):
        monkeypatch.setattr(parts, "PART_BYTES", part_bytes)
        return balancer(
            "apply", tmp_path / "r.json", source, "-o", tmp_path / output, *flags, status=status
        ).err

    return run


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1254"])
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
def test_a_messy_text_file(apply, frame, tmp_path, monkeypatch, encoding, name):
    monkeypatch.setattr(parts, "BLOCK_BYTES", 2000)
    lines = frame.assign(n=frame["n"].astype(str).mask(frame.index == 2500, "?")).to_csv(
        sep=";", decimal=",", index=False
    )
    data = f"Rapor\n\n{lines}Kaynak: uydurma\n".encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    whole, in_parts = apply(tmp_path / name, "a.csv", 2**30), apply(tmp_path / name, "b.csv", 20_000)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert sorted(whole.splitlines()[:-1]) == sorted(in_parts.splitlines()[:-1])
    assert "'?' counts as missing, in row 2504" in in_parts


def test_parquet_is_never_held_whole(apply, frame, tmp_path, monkeypatch):
    frame.to_parquet(tmp_path / "t.parquet")
    apply(tmp_path / "t.parquet", "a.parquet", 2**30)
    sizes, numbers_of = [], applying.numbers_of
    monkeypatch.setattr(
        applying, "numbers_of", lambda table, steps: sizes.append(len(table)) or numbers_of(table, steps)
    )
    apply(tmp_path / "t.parquet", "b.parquet", 20_000)
    assert (max(sizes) < 500, sum(sizes)) == (True, ROWS)
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet").equals(
        pyarrow.parquet.read_table(tmp_path / "b.parquet")
    )


@pytest.mark.parametrize(("late", "remedy"), [("007", "n=text"), ("many", "n=text"), ("0.5", "n=number")])
def test_a_column_that_changes_late_is_refused_with_a_remedy_that_works(
    apply, frame, tmp_path, monkeypatch, late, remedy
):
    monkeypatch.setattr(parts, "BLOCK_BYTES", 2000)
    frame.assign(n=frame["n"].astype(str).mask(frame.index == 2900, late)).to_csv(
        tmp_path / "t.csv", index=False
    )
    assert f"--kind {remedy}" in apply(tmp_path / "t.csv", "o.parquet", 20_000, status=1)
    assert not (tmp_path / "o.parquet").exists()
    apply(tmp_path / "t.csv", "o.parquet", 20_000, "--kind", remedy)
    assert str(pd.read_parquet(tmp_path / "o.parquet")["n"][2900]) == late


def test_a_fitted_recipe_runs_on_a_dask_cluster(frame):
    import dask.dataframe
    from dask.distributed import Client

    recipe = (
        Recipe({"format_version": 1, "steps": [{"method": "smote"}, {"method": "robust"}]}).run(frame).recipe
    )
    frame = frame[["x0", "x1", "n"]]
    with (
        warnings.catch_warnings(action="ignore"),
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None),
    ):
        table = dask.dataframe.from_pandas(frame, npartitions=5)
        applied = table.map_partitions(recipe.apply, meta=recipe.apply(frame[:0])).compute()
    pd.testing.assert_frame_equal(applied, recipe.apply(frame), check_exact=True)
