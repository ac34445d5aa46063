import os
import tempfile
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, configuration, settings

from balancer_gui.cli import main

os.environ["QT_QPA_PLATFORM"] = "offscreen"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
configuration.set_hypothesis_home_dir(tempfile.mkdtemp(prefix="hypothesis-"))


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test sees the user's settings or plugins."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("BALANCER_HOME", str(home))
    monkeypatch.delenv("BALANCER_PLUGINS", raising=False)
    return home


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


def pytest_addoption(parser):
    parser.addoption("--walk-actions", type=int, default=100, help="how long the window's random walk is")
    parser.addoption("--walk-seed", type=int, default=0, help="which actions the window's random walk takes")


def pytest_collection_modifyitems(items):
    """The longest test goes first, so that the other process runs the rest meanwhile."""
    items.sort(key=lambda item: "random_walk" not in item.name)
