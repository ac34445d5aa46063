"""A missing system library is named, with the packages that the docs and CI also list."""

import sys

import pytest

from balancer_gui.api import Refusal
from balancer_gui.ui.system_libraries import DRAWING_PACKAGES, X11_PACKAGES, importing_qt
from tests.support import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere Qt needs nothing of the system")
def test_a_library_that_qt_lacks_is_named_with_its_packages():
    with (
        pytest.raises(Refusal, match=r"needs libEGL\.so\.1, .* install libegl1"),
        importing_qt(*DRAWING_PACKAGES),
    ):
        raise ImportError("libEGL.so.1: cannot open shared object file: No such file or directory")
    with pytest.raises(ImportError), importing_qt(*DRAWING_PACKAGES):
        raise ImportError("No module named 'PySide6'")


@pytest.mark.parametrize("page", ["docs/installing.md", ".github/workflows/ci.yml"])
def test_the_lists_of_packages_agree(page):
    words = (ROOT / page).read_text("utf-8").split()
    assert [name for name in (*DRAWING_PACKAGES, *X11_PACKAGES) if name not in words] == []
