"""What Balancer remembers from one start to the next, and where."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import ConfigDict, Field, field_validator

from ..messages import Refusal
from ..tables.settings import Reading, Value
from ..tables.writing.whole_file import whole_file
from .plugins.faults import log


def home() -> Path:
    named = os.environ.get("BALANCER_HOME")
    return Path(named) if named else platformdirs.user_config_path("Balancer", appauthor=False)


def plugin_folder() -> Path:
    named = os.environ.get("BALANCER_PLUGINS")
    return (Path(named).expanduser() if named else home() / "plugins").absolute()


def damaged_settings() -> Path:
    return home() / "settings.damaged.json"


class Preferences(Value):
    # What a later release adds is kept when this one saves.
    model_config = ConfigDict(extra="allow")

    code_page: str | None = None
    """What text that is not Unicode is read as. By default it goes by the system's language."""
    switched_off_plugins: tuple[str, ...] = ()
    recent_files: tuple[str, ...] = ()
    folders: Mapping[str, str] = {}
    """The last folder used, by purpose."""
    theme: Literal["system", "light", "dark"] = "system"
    layout: Mapping[str, str] = {}
    marker_size: int = Field(default=100, ge=40, le=250)
    marker_opacity: int = Field(default=80, ge=5, le=100)
    """Both in percent."""

    @field_validator("code_page")
    @classmethod
    def _known_page(cls, name: str | None) -> str | None:
        return Reading(code_page=name).code_page

    @classmethod
    def load(cls) -> "Preferences":
        """A damaged file is set aside, and the defaults are used."""
        path = home() / "settings.json"
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError:
            return cls()
        except ValueError:
            log.exception("The settings are damaged")
            with suppress(OSError):
                path.replace(damaged_settings())
            return cls()

    def save(self) -> None:
        """Failing to remember is no reason to interrupt the analyst."""
        try:
            home().mkdir(parents=True, exist_ok=True)
            with whole_file(home() / "settings.json") as file:
                file.write(
                    self.model_dump_json(indent=2, exclude=None if self.code_page else {"code_page"}).encode()
                )
        except (OSError, Refusal):
            log.exception("The settings could not be saved")
