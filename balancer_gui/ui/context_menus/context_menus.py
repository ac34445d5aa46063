"""Showing the menu for what was clicked, once the result is up to date."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from ...edits.placement import stage_at
from ...edits.quick_edits import PointedClasses, PointedColumns
from ...engine.result import Result
from ..state.document import Document
from .class_entries import ClassEntries
from .column_entries import ColumnEntries


class PointingMenus:
    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self.menu = QMenu(window)

    def offer_for_columns(self, names: list[str], place: QPoint, in_source: bool = False) -> None:
        self._with_columns(names, in_source, lambda one: self._pop_up(place, one.add_for_columns))

    def offer_setting(self, names: list[str], setting: str, place: QPoint) -> None:
        """The kinds or the roles, for columns of the source."""
        self._with_columns(names, True, lambda one: self._pop_up(place, partial(one.add_setting, setting)))

    def drop(self, names: list[str], in_source: bool = False) -> None:
        """The target stays, though it is selected with them."""
        target = (result := self._document.result) and (result.opened if in_source else result.last).target
        others = [name for name in names if not target or name != target.name]
        self._with_columns(others or names, in_source, ColumnEntries.drop)

    def offer_for_cell(self, name: str, row_id: int, place: QPoint) -> None:
        self._with_columns([name], False, lambda one: self._pop_up(place, partial(one.add_for_cell, row_id)))

    def offer_for_class(self, name: str, place: QPoint) -> None:
        def offer(result: Result) -> None:
            seen_at = self._seen_at(result)
            if name in (names := stage_at(result, seen_at).class_names):
                one = PointedClasses(result, self._document.plugins.catalogue, seen_at, [names.index(name)])
                self._pop_up(place, ClassEntries(self._window, self._document, one).add_for_class)

        self._document.with_result(offer)

    def _seen_at(self, result: Result) -> int:
        viewed = self._document.viewed
        return len(result.outcomes) if viewed is None else viewed + 1

    def _with_columns(self, names: list[str], in_source: bool, use: Callable[[ColumnEntries], None]) -> None:
        def point(result: Result) -> None:
            seen_at = 0 if in_source else self._seen_at(result)
            if names and all(name in stage_at(result, seen_at).columns for name in names):
                pointed = PointedColumns(result, self._document.plugins.catalogue, seen_at, names)
                use(ColumnEntries(self._window, self._document, pointed))

        self._document.with_result(point)

    def _pop_up(self, place: QPoint, fill: Callable[[QMenu], None]) -> None:
        self.menu.deleteLater()
        self.menu = QMenu(self._window)
        self._fill = fill  # Qt does not keep alive an object whose method an entry calls.
        fill(self.menu)
        self.menu.popup(place)
