"""Registers the built-in file formats, which are those of SPSS, Stata and SAS."""

from balancer_gui.api import FileFormat, hookimpl

from .sas import Sas
from .spss import Spss
from .stata import Stata


@hookimpl
def balancer_formats() -> list[type[FileFormat]]:
    return [Spss, Stata, Sas]
