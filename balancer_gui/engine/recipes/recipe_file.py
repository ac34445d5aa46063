"""Recipes as JSON files, with what each step learned. They hold no code."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue

from ... import __version__
from ...api.errors import Refusal
from ...api.method import State
from ...api.preparing.batch import Kind, Role
from ...tables import limits
from ...tables.settings import Value, is_unset
from ...tables.writing.whole_file import whole_file
from .spec import RecipeSpec, Step
from .validation import validated

FORMAT_VERSION = 2
"""The latest. Format 2 only adds to format 1, so a file in that needs no migration."""


class StoredFit(Value):
    """A `Fitted` as JSON, since only its plugin knows the class of its state. Unset keys are not written."""

    ranges: Mapping[str, tuple[float, float] | None] = {}
    columns: tuple[str, ...] = ()
    inputs: Mapping[str, tuple[Kind, Role]] = {}
    state: Mapping[str, JsonValue]

    @classmethod
    def of(cls, state: State, **others: Any) -> "StoredFit":
        return cls(state=json.loads(state.model_dump_json()), **others)

    def state_as(self, kind: type[State]) -> State:
        return kind.model_validate_json(json.dumps(dict(self.state)))


class _StoredStep(Step):
    fitted: StoredFit | None = None


class DeclaredColumn(Value):
    """A category of the result, as an ARFF header declares it. Weka wants the same header on every file."""

    position: int = Field(ge=0)
    labels: tuple[str, ...]
    is_target: bool = Field(default=False, exclude_if=is_unset)


class _File(RecipeSpec):
    format_version: int
    written_by: str = ""
    steps: tuple[_StoredStep, ...] = ()
    header: Mapping[str, DeclaredColumn] | None = None


@dataclass(frozen=True)
class SavedRecipe:
    recipe: RecipeSpec
    fitted: tuple[StoredFit | None, ...]
    """For each step."""
    format_version: int
    header: Mapping[str, DeclaredColumn] | None = None
    """Only in format 2."""

    @classmethod
    def from_json(cls, saved: Any) -> "SavedRecipe":
        version = saved.get("format_version") if isinstance(saved, Mapping) else None
        if type(version) is not int or version < 1:
            raise Refusal("It is not a Balancer recipe: it has no format_version. Choose a saved recipe.")
        if version > FORMAT_VERSION:
            raise Refusal(
                f"It is in format {version}, from a newer Balancer, and this one reads up to format "
                f"{FORMAT_VERSION}. Update Balancer to open it."
            )
        try:
            file = validated(_File, saved)
        except Refusal as refusal:
            raise Refusal(f"It is damaged. {refusal} Correct it, or use an earlier copy.") from None
        steps = [Step(**{name: getattr(step, name) for name in Step.model_fields}) for step in file.steps]
        recipe = RecipeSpec.model_validate(
            {name: getattr(file, name) for name in RecipeSpec.model_fields} | {"steps": steps}
        )
        return cls(recipe, tuple(step.fitted for step in file.steps), version, file.header)

    def to_json(self) -> dict[str, Any]:
        saved = self.recipe.model_dump(mode="json")
        for step, fitted in zip(saved["steps"], self.fitted, strict=True):
            step["fitted"] = fitted and fitted.model_dump(mode="json", exclude_unset=True)
        if self.header is not None:
            saved["header"] = {name: one.model_dump(mode="json") for name, one in self.header.items()}
        return {"format_version": self.format_version, "written_by": f"Balancer {__version__}", **saved}

    @classmethod
    def read(cls, path: Path) -> "SavedRecipe":
        try:
            _check_size(path.stat().st_size)
            return cls.from_json(json.loads(path.read_bytes()))
        except OSError as error:
            fault = f"{error.strerror}. Check its name and folder."
        except (ValueError, RecursionError) as error:
            where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            fault = f"It is damaged or cut short{where}, or is not JSON. Correct it, or use an earlier copy."
        except Refusal as refusal:
            fault = str(refusal)
        raise Refusal(f"Cannot open the recipe '{path.name}'. {fault}")

    def write(self, path: Path, sources: Collection[Path] = ()) -> None:
        data = f"{json.dumps(self.to_json(), indent=2, ensure_ascii=False)}\n".encode()
        _check_size(len(data))
        with whole_file(path, sources) as file:
            file.write(data)


def _check_size(size: int) -> None:
    if size > limits.RECIPE_BYTES:
        raise Refusal("The recipe is over the limit of 50 MB. Use fewer columns, bins or quantiles.")
