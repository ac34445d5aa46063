"""The parts of the build that need no PyInstaller. `tests.long.built_app` tries its result."""

import numpy as np
import PySide6
import pytest

from resources.app_build import document_types, licences
from tests.support import ROOT


def test_the_system_offers_balancer_for_tables_and_not_for_any_text():
    endings = set(document_types.table_endings())
    assert endings >= {"csv", "xlsx", "parquet", "arff", "sav", "dta", "sas7bdat"}
    assert endings.isdisjoint({"txt", "html", "gz"})
    assert {kind["LSHandlerRank"] for kind in document_types.for_finder()} == {"Alternate"}


@pytest.mark.slow
def test_each_part_brings_its_licence(tmp_path):
    licences.gather([np.__file__, PySide6.__file__, str(ROOT / "balancer_gui" / "__init__.py")], tmp_path)
    texts = {
        folder.name.lower()[:7]: "".join(file.read_text("utf-8") for file in folder.iterdir())
        for folder in tmp_path.iterdir()
        if folder.is_dir()
    }
    assert set(texts) == {"numpy", "pyside6"}
    assert "NumPy Developers" in texts["numpy"]
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in texts["pyside6"]
    assert f"numpy {np.__version__}" in (tmp_path / "README.txt").read_text()


@pytest.mark.slow
def test_a_part_of_unknown_licence_stops_the_build(tmp_path):
    with pytest.raises(SystemExit, match=r"No licence was found for: .*stray\.dll"):
        licences.gather([str(tmp_path / "stray.dll")], tmp_path)
