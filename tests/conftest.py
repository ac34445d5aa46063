import gc
import importlib.metadata
import os
import sys
import tempfile
from dataclasses import dataclass
from functools import cache

import pytest
from hypothesis import HealthCheck, configuration, settings
from threadpoolctl import threadpool_limits

from balancer_gui import languages
from balancer_gui.cli import main

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["BALANCER_LANGUAGE"] = "en"  # For the programs that tests start, whatever the system's language.
if os.name == "nt":  # There, that platform finds no fonts by itself.
    os.environ["QT_QPA_FONTDIR"] = os.environ["WINDIR"] + r"\Fonts"
# The tests run in a process for each core, so the libraries' own threads would only spin.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each process that a test starts compiles Balancer anew.
threadpool_limits(1)  # For those that are already loaded.

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
configuration.set_hypothesis_home_dir(tempfile.mkdtemp(prefix="hypothesis-"))


@pytest.fixture(autouse=True, scope="session")
def entry_points_read_once():
    """Every command and window looks through all installed packages, which change only with the path."""
    read = importlib.metadata.entry_points
    for_path = cache(lambda _path, **wanted: read(**wanted))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            importlib.metadata, "entry_points", lambda **wanted: for_path(tuple(sys.path), **wanted)
        )
        yield


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test sees the user's settings or plugins."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("BALANCER_HOME", str(home))
    monkeypatch.delenv("BALANCER_PLUGINS", raising=False)
    return home


@pytest.fixture(autouse=True)
def in_english(monkeypatch):
    """A test that changes the language does not pass it on."""
    monkeypatch.setattr(languages, "_program_language", "en")


@pytest.fixture
def plugin_folder(own_home):
    (own_home / "plugins").mkdir()
    return own_home / "plugins"


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def balancer(capsys):
    """Runs the command line in this process. Unless told otherwise, it must succeed."""

    def run(*arguments, status=0):
        ran = Ran(main([str(argument) for argument in arguments]), *capsys.readouterr())
        assert ran.status == status, ran.err
        return ran

    return run


@pytest.fixture
def command(balancer):
    """Runs a line as it would be typed. Extra arguments may hold spaces."""

    def run(line, *more, status=0):
        ran = balancer(*line.split(), *more, status=status)
        ran.err = " ".join(ran.err.split())
        return ran

    return run


def pytest_addoption(parser):
    parser.addoption("--walk-actions", type=int, default=60, help="how long the window's random walk is")
    parser.addoption("--walk-seed", type=int, default=0, help="which actions the window's random walk takes")


def pytest_collection_modifyitems(items):
    """The window's tests are the long ones. They go first, so that no process is left with one at the end."""
    items.sort(key=lambda item: item.path.parent.name != "ui")


def pytest_collection():
    gc.disable()  # Importing makes many objects and little garbage.


def pytest_collection_finish():
    """The imported modules last, so no garbage collection need look through them."""
    gc.freeze()
    gc.enable()


def pytest_sessionfinish():
    """Qt would free what was copied only after Python has ended, and crash."""
    if (widgets := sys.modules.get("PySide6.QtWidgets")) and widgets.QApplication.instance():
        widgets.QApplication.clipboard().clear()
