"""Registers the built-in file formats, which are those of SPSS, Stata, SAS and SQLite."""

from balancer_gui.api import FileFormat, hookimpl

from .sas import Sas
from .spss import Spss
from .sqlite import Sqlite
from .stata import Stata


@hookimpl
def balancer_formats() -> list[type[FileFormat]]:
    return [Spss, Stata, Sas, Sqlite]
