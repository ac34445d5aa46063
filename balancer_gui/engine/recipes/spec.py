"""The whole set-up of a job, as an immutable value."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, JsonValue

from ...tables.settings import TableSettings, Value


class Step(Value):
    method: str
    options: Mapping[str, JsonValue] = {}
    columns: tuple[str, ...] | None = None
    """None means the method's default: for a normaliser, all numeric features."""
    enabled: bool = True


class HoldOut(Value):
    share: float = Field(default=0.2, gt=0, lt=1)
    group: str | None = None
    """A column. Rows with one value in it stay on one side."""


class RecipeSpec(TableSettings):
    hold_out: HoldOut | None = None
    seed: int = Field(default=0, ge=0, lt=2**31)
    steps: tuple[Step, ...] = ()

    def with_step(self, step: Step, at: int | None = None) -> Self:
        at = len(self.steps) if at is None else at
        return self.but(steps=(*self.steps[:at], step, *self.steps[at:]))

    def without_step(self, at: int) -> Self:
        return self.but(steps=self.steps[:at] + self.steps[at + 1 :])

    def with_step_changed(self, at: int, **changes: Any) -> Self:
        return self.without_step(at).with_step(self.steps[at].but(**changes), at)

    def with_step_moved(self, at: int, to: int) -> Self:
        return self.without_step(at).with_step(self.steps[at], to)
