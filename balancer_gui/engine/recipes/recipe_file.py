"""Recipes as JSON files, with each normaliser's fitted numbers. They hold no code."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import JsonValue

from ... import __version__
from ...api.errors import Refusal
from ...tables import limits
from ...tables.settings import Found, Value
from ...tables.writing.whole_file import whole_file
from ..plugins.catalogue import Catalogue
from ..plugins.faults import calling_plugin
from ..plugins.options import validated
from ..result import Result
from ..steps.normalising import Fit
from .spec import RecipeSpec, Step

FORMAT_VERSION = 1


class Learned(Value):
    """One normaliser's fitted numbers."""

    ranges: Mapping[str, tuple[float, float] | None]
    """Its columns in order, each with the least and greatest value that it learned from."""
    state: Mapping[str, JsonValue]

    @classmethod
    def of(cls, fit: Fit) -> "Learned":
        ranges = [None if np.isnan(low) else (low, high) for low, high in fit.ranges.tolist()]
        state = json.loads(fit.state.model_dump_json())
        return cls(ranges=dict(zip(fit.columns, ranges, strict=True)), state=state)


class _SavedStep(Step):
    fitted: Learned | None = None


class _File(RecipeSpec):
    format_version: int
    written_by: str = ""
    steps: tuple[_SavedStep, ...] = ()


@dataclass(frozen=True)
class SavedRecipe:
    recipe: RecipeSpec
    learned: tuple[Learned | None, ...]
    """For each step."""

    @classmethod
    def unfitted(cls, recipe: RecipeSpec) -> "SavedRecipe":
        return cls(recipe, (None,) * len(recipe.steps))

    @classmethod
    def of(cls, result: Result, catalogue: Catalogue) -> "SavedRecipe":
        """With every guess and default written out, so that neither can change what the recipe means."""
        table = result.table
        recipe = result.recipe.but(
            target=table.target.name if table.target else None,
            guess_target=False,
            found={
                n: Found(kind=c.kind, role=table.roles[n], decimal=c.decimal)
                for n, c in table.columns.items()
            },
            steps=[_written_out(step, catalogue) for step in result.recipe.steps],
        )
        if any(
            note.blocks for note in result.notes
        ):  # Later steps learned from rows that they should not see.
            return cls.unfitted(recipe)
        return cls(recipe, tuple(Learned.of(o.fit) if o.fit else None for o in result.outcomes))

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
        return cls(recipe, tuple(step.fitted for step in file.steps))

    def to_json(self) -> dict[str, Any]:
        saved = self.recipe.model_dump(mode="json")
        for step, learned in zip(saved["steps"], self.learned, strict=True):
            step["fitted"] = learned and learned.model_dump(mode="json")
        return {"format_version": FORMAT_VERSION, "written_by": f"Balancer {__version__}", **saved}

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


def _written_out(step: Step, catalogue: Catalogue) -> Step:
    with suppress(Refusal):  # A step that cannot run is saved as it is.
        entry = catalogue.entry(step.method)
        with calling_plugin(entry.plugin):
            return step.but(options=entry.step(step.options).options)
    return step
