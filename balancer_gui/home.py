"""Locates the folder of the analyst's settings. It imports little, so that help can come at once."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    named = os.environ.get("BALANCER_HOME")
    return Path(named) if named else platformdirs.user_config_path("Balancer", appauthor=False)


def settings_path() -> Path:
    return home() / "settings.json"
