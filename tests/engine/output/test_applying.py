"""Applying a recipe in parts gives what applying it whole does."""

import gzip
import os
import threading
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest

from balancer_gui import Recipe
from balancer_gui.engine.replay import Replay
from tests.support import blobs
from tests.tables.opening import small_parts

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
        small_parts(monkeypatch, part_bytes)
        return balancer(
            "apply", tmp_path / "r.json", source, "-o", tmp_path / output, *flags, status=status
        ).err

    return run


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1254"])
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
def test_a_messy_text_file(apply, frame, tmp_path, monkeypatch, encoding, name):
    monkeypatch.setattr("balancer_gui.tables.reading.decoding.BLOCK_BYTES", 2000)
    lines = frame.assign(n=frame["n"].astype(str).mask(frame.index == 2500, "?")).to_csv(
        sep=";", decimal=",", index=False
    )
    data = f"Rapor\n\n{lines}Kaynak: uydurma\n".encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    whole = apply(tmp_path / name, "a.csv", 2**30)
    in_parts = apply(tmp_path / name, "b.csv", 20_000)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert whole.splitlines()[:-1] == in_parts.splitlines()[:-1]
    assert "'?' is treated as missing in row 2504" in in_parts


def test_parquet_is_never_held_whole(apply, frame, tmp_path, monkeypatch):
    frame.to_parquet(tmp_path / "t.parquet")
    apply(tmp_path / "t.parquet", "a.parquet", 2**30)
    sizes = []
    replay = Replay.apply
    monkeypatch.setattr(Replay, "apply", lambda self, table: sizes.append(len(table)) or replay(self, table))
    apply(tmp_path / "t.parquet", "b.parquet", 20_000)
    assert (max(sizes) < 500, sum(sizes)) == (True, ROWS)
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet").equals(
        pyarrow.parquet.read_table(tmp_path / "b.parquet")
    )


@pytest.mark.parametrize("late", ["007", "many", "0.5"])
def test_a_column_that_changes_late_is_read_as_in_a_small_file(apply, frame, tmp_path, late):
    path = tmp_path / "t.csv"
    frame.assign(n=frame["n"].astype(str).mask(frame.index == 2900, late)).to_csv(path, index=False)
    whole = apply(path, "a.parquet", 2**30)
    in_parts = apply(path, "b.parquet", 20_000)
    assert whole.splitlines()[:-1] == in_parts.splitlines()[:-1]
    assert (tmp_path / "a.parquet").read_bytes() == (tmp_path / "b.parquet").read_bytes()
    assert str(pd.read_parquet(tmp_path / "b.parquet")["n"][2900]) == late


def test_labels_are_merged_in_every_part(balancer, frame, tmp_path, monkeypatch):
    source = tmp_path / "t.csv"
    recipe = tmp_path / "r.json"
    output = tmp_path / "o.csv"
    frame[["x0"]].assign(k=["yes", "Yes", "no"] * (ROWS // 3)).to_csv(source, index=False)
    balancer(
        "run",
        source,
        "-o",
        output,
        "--merge",
        "k",
        "Yes",
        "yes",
        "--step",
        "min_max",
        "--save-recipe",
        recipe,
    )
    expected = output.read_bytes()
    small_parts(monkeypatch, 5000)
    balancer("apply", recipe, source, "-o", output)
    assert output.read_bytes() == expected
    assert pd.read_csv(output)["k"].tolist() == ["yes", "yes", "no"] * (ROWS // 3)


@pytest.fixture
def piped():
    """Gives the path of a pipe with these bytes in it, as /dev/stdin is after `cat`."""
    reading, writing = os.pipe()

    def feed(data):
        with suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
            pipe.write(data)

    def start(data):
        threading.Thread(target=feed, args=[data], daemon=True).start()
        return f"/dev/fd/{reading}"

    yield start
    os.close(reading)


needs_pipe_paths = pytest.mark.skipif(os.name == "nt", reason="A pipe has no path on Windows")


@needs_pipe_paths
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("part_bytes", "flags"), [(2**30, []), (20_000, []), (20_000, ["--separator", "bar"])]
)
def test_apply_gets_every_row_of_a_pipe(apply, frame, tmp_path, piped, pack, part_bytes, flags):
    """Import settings that do not fit make it read the pipe twice."""
    frame[["x0", "x1", "n"]].to_csv(path := tmp_path / "t.csv", index=False)
    apply(path, "a.csv", 2**30)
    apply(piped(pack(path.read_bytes())), "b.csv", part_bytes, *flags)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert len(pd.read_csv(tmp_path / "b.csv")) == ROWS


@needs_pipe_paths
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_run_gets_every_row_of_a_pipe(balancer, frame, tmp_path, piped, pack):
    numbers = frame[["x0", "x1", "n"]]
    balancer("run", piped(pack(numbers.to_csv(index=False).encode())), "-o", tmp_path / "o.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "o.csv"), numbers)


@pytest.mark.slow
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
