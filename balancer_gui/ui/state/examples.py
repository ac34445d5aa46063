"""The bundled example tables, each with the steps that show its point."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...engine.recipes.spec import Recipe
from ..theme import RESOURCES

FOLDER = Path(str(RESOURCES / "examples"))


@dataclass(frozen=True)
class Example:
    title: str
    point: str
    path: Path
    recipe: Recipe


@cache
def examples() -> list[Example]:
    entries = json.loads((FOLDER / "examples.json").read_bytes())
    return [Example(e["title"], e["point"], FOLDER / e["file"], Recipe(**e["recipe"])) for e in entries]
