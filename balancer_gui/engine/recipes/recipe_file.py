"""Reads and writes recipe files, which are JSON that holds the steps and what each learned, but no code."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue

from ...api.method import State
from ...batches.batch import Kind, Role
from ...messages import Message, Refusal
from ...tables import limits
from ...tables.settings import FrozenModel
from ...tables.writing.atomic_files import atomic_write
from ...version import __version__
from .migrations import FORMAT_VERSION, migrate
from .spec import RecipeSpec, Step
from .validation import validated


class StoredFit(FrozenModel):
    """Holds a `Fitted` as JSON, since only its plugin knows the state's class. Unset keys are omitted."""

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


class DeclaredColumn(FrozenModel):
    """Holds a category column as an ARFF header declares it. Weka wants the same header on every file."""

    position: int = Field(ge=0)
    labels: tuple[str, ...]
    is_target: bool = False


class _File(RecipeSpec):
    format_version: int
    written_by: str = ""
    has_run: bool = False
    steps: tuple[_StoredStep, ...] = ()
    header: Mapping[str, DeclaredColumn] | None = None


@dataclass(frozen=True)
class SavedRecipe:
    recipe: RecipeSpec
    fitted: tuple[StoredFit | None, ...]
    """There is one item for each step."""
    has_run: bool = False
    """All steps had run when it was saved, so a step with no fit touches only training rows."""
    header: Mapping[str, DeclaredColumn] | None = None

    @classmethod
    def unfitted(cls, recipe: RecipeSpec) -> "SavedRecipe":
        return cls(recipe, (None,) * len(recipe.steps))

    @classmethod
    def from_json(cls, saved: Any) -> "SavedRecipe":
        version = saved.get("format_version") if isinstance(saved, Mapping) else None
        if type(version) is not int or version < 1:
            raise Refusal.of(
                "not_a_recipe",
                "The file is not a Balancer recipe. Choose a recipe that Balancer saved.",
            )
        if version > FORMAT_VERSION:
            template = Message(
                "The file was saved by a newer Balancer (format {version:d}; this version reads up to "
                "format {latest:d}). Update Balancer to open it."
            )
            raise Refusal.of("recipe_too_new", template, version=version, latest=FORMAT_VERSION)
        try:
            file = validated(_File, migrate(saved))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Refusal.of(
                "recipe_damaged",
                "The file is damaged: a part of the recipe has the wrong type. "
                "Fix the file, or use an earlier copy.",
            ) from None
        except Refusal as refusal:
            template = Message("The file is damaged. {reason} Fix the file, or use an earlier copy.")
            raise Refusal.of("recipe_damaged", template, reason=refusal.message) from None
        steps = [Step(**{name: getattr(step, name) for name in Step.model_fields}) for step in file.steps]
        fields = {name: getattr(file, name) for name in RecipeSpec.model_fields}
        recipe = RecipeSpec.model_validate(fields | {"steps": steps})
        return cls(recipe, tuple(step.fitted for step in file.steps), file.has_run, file.header)

    def to_json(self) -> dict[str, Any]:
        saved = self.recipe.model_dump(mode="json")
        # A wide table has thousands of columns, and most of what could be said of each is empty.
        saved["found"] = {
            name: found.model_dump(mode="json", exclude_defaults=True)
            for name, found in self.recipe.found.items()
        }
        for step, fitted in zip(saved["steps"], self.fitted, strict=True):
            step["fitted"] = fitted and fitted.model_dump(mode="json", exclude_unset=True)
        if self.header is not None:
            saved["header"] = {name: column.model_dump(mode="json") for name, column in self.header.items()}
        written_by = f"Balancer {__version__}"
        return {"format_version": FORMAT_VERSION, "written_by": written_by, "has_run": self.has_run, **saved}

    @classmethod
    def read(cls, path: Path) -> "SavedRecipe":
        try:
            _check_size(path.stat().st_size)
            return cls.from_json(json.loads(path.read_bytes()))
        except OSError as error:
            cause = Refusal.of(
                "cannot_open", "{reason}. Check the file name and the folder.", reason=error.strerror
            )
        except (ValueError, RecursionError) as error:
            template = Message(
                "The file is damaged at line {line:d}, or is not JSON. Fix the file, or use an earlier copy."
                if isinstance(error, json.JSONDecodeError)
                else "The file is damaged, or is not JSON. Fix the file, or use an earlier copy."
            )
            cause = Refusal.of("recipe_damaged", template, line=getattr(error, "lineno", None))
        except Refusal as refusal:
            cause = refusal
        template = Message("Cannot open the recipe '{name}'. {reason}")
        raise Refusal.of(cause.kind, template, name=path.name, reason=cause.message)

    def write(self, path: Path, sources: Collection[Path] = ()) -> None:
        data = f"{json.dumps(self.to_json(), indent=2, ensure_ascii=False)}\n".encode()
        _check_size(len(data))
        with atomic_write(path, sources) as file:
            file.write(data)


def _check_size(size: int) -> None:
    if size > limits.RECIPE_BYTES:
        template = Message("The recipe is over the limit of 50 MB. Use fewer columns, bins or quantiles.")
        raise Refusal.of("recipe_too_large", template)
