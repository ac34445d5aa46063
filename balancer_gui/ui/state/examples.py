"""The bundled example tables, each with the steps that show its point."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...engine.recipes.spec import RecipeSpec
from ..theme import RESOURCES

FOLDER = Path(str(RESOURCES / "examples"))


@dataclass(frozen=True)
class Example:
    title: str
    point: str
    path: Path
    recipe: RecipeSpec


@cache
def examples() -> list[Example]:
    entries = json.loads((FOLDER / "examples.json").read_bytes())
    return [Example(e["title"], e["point"], FOLDER / e["file"], RecipeSpec(**e["recipe"])) for e in entries]
