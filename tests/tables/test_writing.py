import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancer_gui.messages import Refusal
from balancer_gui.tables.writing import Dialect, Output, clipboard_text, write_files
from tests.tables.opening import opened, values

TEXT = st.text("aş,;\t\n\"'\\%{}=? ", max_size=6).map(lambda inner: f"a{inner}z")
ROWS = st.tuples(st.floats(allow_nan=False, allow_infinity=False), st.integers(-(10**14), 10**14), TEXT)


def texts(*cells):
    return Output(pa.table({"t": cells}), {"t": "text"})


@pytest.mark.parametrize("ending", ["csv", "tsv", "csv.gz", "xlsx", "parquet", "arff"])
@settings(max_examples=12)
@given(rows=st.lists(ROWS, min_size=1, max_size=8))
def test_round_trip(tmp_path, ending, rows):
    columns = dict(zip("xnt", map(list, zip((0.5, 2, "a"), *rows, strict=True)), strict=True))
    output = Output(pa.table(columns), {"x": "number", "n": "integer", "t": "text"})
    write_files({tmp_path / f"t.{ending}": output}, Dialect())
    assert values(opened(tmp_path / f"t.{ending}")) == columns


def test_formulas(tmp_path):
    output, path = texts("=1+1", "-5", "@a"), tmp_path / "t.csv"
    assert write_files({path: output}, Dialect(exact_text=True)) == []
    assert path.read_text() == "t\n=1+1\n-5\n@a\n"
    write_files({path: output, tmp_path / "t.xlsx": output}, Dialect())
    assert path.read_text("utf-8-sig") == clipboard_text(output, Dialect())[0] == "t\n'=1+1\n-5\n'@a\n"
    assert values(opened(tmp_path / "t.xlsx", header_row=1)) == {"t": ["=1+1", "-5", "@a"]}


@pytest.mark.parametrize("cells", [["a" * 32_768], [float("inf")], pa.nulls(2**20, pa.int8())], ids=range(3))
def test_a_refused_export_leaves_every_file(tmp_path, cells):
    paths = [tmp_path / "t.csv", tmp_path / "t.xlsx"]
    for path in paths:
        path.write_text("earlier")
    with pytest.raises(Refusal, match="CSV or Parquet instead"):
        write_files(
            dict.fromkeys(paths, texts("a")) | {paths[1]: Output(pa.table({"t": cells}), {"t": "text"})},
            Dialect(),
        )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * 2


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "arff"])
def test_a_cancelled_export_leaves_the_earlier_file(tmp_path, ending):
    class Cancelling:
        def part(self, *_):
            return self

        def __call__(self, *_):
            raise KeyboardInterrupt

    (path := tmp_path / f"t.{ending}").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_files({path: texts("a")}, Dialect(), progress=Cancelling())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_never_over_the_source(tmp_path, balancer):
    (path := tmp_path / "t.csv").write_text("x;y\n1,5;a\n")
    balancer("run", path, "-o", path, status=1)
    assert path.read_text() == "x;y\n1,5;a\n"
