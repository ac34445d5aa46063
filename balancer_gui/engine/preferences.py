"""Loads and saves the settings that Balancer remembers, and locates the settings and plugin folders."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import ConfigDict, Field, field_validator

from ..home import home, settings_path
from ..messages import Refusal
from ..tables.settings import FrozenModel, Reading
from ..tables.writing.atomic_files import atomic_write
from .plugins.faults import log

PictureFormat: TypeAlias = Literal["png", "svg", "pdf"]
NARROWEST_PICTURE = 7
WIDEST_PICTURE = 40


def plugin_folder() -> Path:
    named = os.environ.get("BALANCER_PLUGINS")
    return (Path(named).expanduser() if named else home() / "plugins").absolute()


def damaged_settings_path() -> Path:
    return home() / "settings.damaged.json"


class Preferences(FrozenModel):
    # What a later release adds is kept when this one saves.
    model_config = ConfigDict(extra="allow")

    code_page: str | None = None
    """Text that is not Unicode is read with this. The default follows the system's language."""
    switched_off_plugins: tuple[str, ...] = ()
    recent_files: tuple[str, ...] = ()
    folders: Mapping[str, str] = {}
    """This maps each purpose to the folder that was last used for it."""
    theme: Literal["system", "light", "dark"] = "system"
    language: str = ""
    """The default follows the system."""
    layout: Mapping[str, str] = {}
    marker_size: int = Field(default=100, ge=40, le=250)
    marker_opacity: int = Field(default=80, ge=5, le=100)
    """The marker's size and opacity are percentages."""
    report_format: str = "docx"
    report_language: str = ""
    """The default follows the window."""
    report_sections_left_out: tuple[str, ...] = ()
    picture_format: PictureFormat = "png"
    picture_width: float = Field(default=16.0, ge=NARROWEST_PICTURE, le=WIDEST_PICTURE)
    """A figure is saved at this width, in centimetres."""

    @field_validator("code_page")
    @classmethod
    def _check_code_page(cls, name: str | None) -> str | None:
        return Reading(code_page=name).code_page

    @classmethod
    def load(cls) -> "Preferences":
        """Read the settings file. If it is damaged, set it aside and use the defaults."""
        path = settings_path()
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError:
            return cls()
        except ValueError:
            log.exception("The settings are damaged")
            with suppress(OSError):
                path.replace(damaged_settings_path())
            return cls()

    def save(self) -> None:
        """Write the settings file. A failure is only logged, since it should not interrupt the analyst."""
        text = self.model_dump_json(indent=2, exclude=None if self.code_page else {"code_page"})
        try:
            home().mkdir(parents=True, exist_ok=True)
            with atomic_write(settings_path()) as file:
                file.write(text.encode())
        except (OSError, Refusal):
            log.exception("The settings could not be saved")
