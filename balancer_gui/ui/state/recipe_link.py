"""The file that a recipe is saved in."""

from dataclasses import dataclass
from pathlib import Path

from ...engine.recipes.spec import RecipeSpec


@dataclass(eq=False)
class RecipeLink:
    """A run of edits shares one, so Undo keeps the file unless it goes back past the file's opening."""

    path: Path | None = None
    recipe: RecipeSpec | None = None
    """What the file holds, if that is known."""
    stamp: str = ""
    """The file's, when it was last read or written."""
    is_own: bool = False
    """It was last saved from this table, and so holds no numbers that were learned from another."""

    @property
    def may_replace(self) -> bool:
        """Whether Save can write over the file without a question."""
        now = stamp_of(self.path) if self.path else ""
        return not now or (self.is_own and now == self.stamp)


def stamp_of(path: Path) -> str:
    """It changes whenever the file does, and is empty if there is none."""
    try:
        found = path.stat()
    except OSError:
        return ""
    return f"{found.st_size} {found.st_mtime_ns}"
