"""Defines `Picture`, the base of every figure that can be copied, saved or put in a report."""

from PySide6.QtWidgets import QWidget

from ..theme import Colours, colours


class Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.own_colours: Colours | None = None
        """A picture that does not follow the window's theme sets these."""

    @property
    def colours(self) -> Colours:
        return self.own_colours or colours()

    def in_colours(self, colours: Colours) -> "Picture":
        """Return a new, hidden picture of the same data, which can be laid out at any size for print."""
        raise NotImplementedError

    def height_for_print(self, width: int) -> int:
        """Return the height that suits this width on a page. Both are in pixels, at 96 to the inch."""
        return round(width * 0.5)
