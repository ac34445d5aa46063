"""The bundled example tables, each with the steps that show its point."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...engine.recipes.spec import RecipeSpec
from ...tables.reading.table_input import TableInput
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


def usual_recipe(table_input: TableInput) -> RecipeSpec:
    """What the table starts with: an example's own steps, or none."""
    return next((one.recipe for one in examples() if one.path == table_input.path), RecipeSpec())
