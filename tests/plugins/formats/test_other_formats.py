"""Tests file formats that come from other plugins."""

import pandas as pd
import pytest

from balancer_gui.api import FileFormat, check_method
from balancer_gui.engine.plugins.discovery import discover
from tests.support import TWO_CLASSES


def test_the_kit_finds_lost_digits_and_failures():
    class Careless(FileFormat):
        id, title, extensions = "careless", "Careless", ("cl",)

        def read(self, path, context):
            return pd.read_csv(path).round(2)

        def write(self, data, path, context):
            data.table.to_pandas().to_csv(path, index=False)

    class Rounding(Careless):
        def read(self, path, context):
            return super().read(path, context) if b"\n" in path.read_bytes() else {}

    with pytest.raises(AssertionError, match="failure: EmptyDataError"):
        check_method(Careless())
    with pytest.raises(AssertionError, match="round trip: it wrote"):
        check_method(Rounding())


PLUGIN = """
from balancer_gui.api import FileFormat, hookimpl

class Odd(FileFormat):
    id, title, extensions = "odd", "Odd", ({ending!r},)
    def read(self, path, context):
        return {answer}
    def write(self, data, path, context):
        path.write_text("half")
        1 / 0

@hookimpl
def balancer_formats():
    return [Odd]
"""


@pytest.mark.parametrize(("ending", "error"), [("csv", "Balancer's own"), (".X", "no dot")])
def test_a_format_cannot_claim_any_extension(plugin_folder, ending, error):
    (plugin_folder / "odd.py").write_text(PLUGIN.format(ending=ending, answer="None"))
    assert error in discover(plugin_folder).plugins[-1].errors[0].english


def test_a_plugins_faults_are_messages_and_leave_no_file(plugin_folder, balancer, tmp_path):
    (plugin_folder / "odd.py").write_text(PLUGIN.format(ending="odd", answer="{'a': [1], 'b': [1, 2]}"))
    assert "'odd.py' failed" in balancer("run", TWO_CLASSES, "-o", tmp_path / "o.odd", status=1).err
    assert not list(tmp_path.iterdir())
    (tmp_path / "t.odd").write_text("?")
    assert "columns of one length" in balancer("inspect", tmp_path / "t.odd", status=1).err


def test_a_format_without_codes_gets_labels_and_missing_values(plugin_folder, balancer, survey, tmp_path):
    writing = PLUGIN.replace('"half")\n        1 / 0', 'repr(data.table["sex"].to_pylist()[:3]))')
    (plugin_folder / "odd.py").write_text(writing.format(ending="odd", answer="None"))
    balancer("run", survey, "-o", tmp_path / "o.odd")
    assert (tmp_path / "o.odd").read_text() == "['Male', 'Female', None]"
