"""The built-in preparers."""

from balancer_gui.api import Preparer, hookimpl

from .drop_columns import DropColumns
from .one_hot import OneHot


@hookimpl
def balancer_preparers() -> list[type[Preparer]]:
    return [DropColumns, OneHot]
