"""The whole set-up of a job, as an immutable value."""

from collections.abc import Collection, Mapping
from typing import Any, Self

from pydantic import Field, JsonValue, model_validator

from ...tables.settings import TableSettings, Value, is_unset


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
    group: str | None = Field(default=None, exclude_if=is_unset)
    """For the folds, while no rows are held out. Otherwise the hold-out has it, as in format 1."""
    order_by: str | None = Field(default=None, exclude_if=is_unset)
    """A column of dates or numbers. The latest rows are held out, and folds train only on earlier rows."""
    in_order: bool = Field(default=False, exclude_if=is_unset)
    """The same, by the order of the file."""

    @model_validator(mode="after")
    def _one_order(self) -> Self:
        if self.in_order and self.order_by is not None:
            raise ValueError("rows can be in the order of a column or of the file, but not of both")
        return self

    @property
    def grouped_by(self) -> str | None:
        return (self.hold_out.group if self.hold_out else None) or self.group

    def with_group(self, column: str | None) -> Self:
        if self.hold_out is None:
            return self.but(group=column)
        return self.but(hold_out=self.hold_out.but(group=column), group=None)

    def with_hold_out(self, share: float | None) -> Self:
        return self.but(hold_out=None if share is None else HoldOut(share=share)).with_group(self.grouped_by)

    def with_order(self, column: str | None, in_order: bool = False) -> Self:
        return self.but(order_by=column, in_order=in_order)

    def without_split_by(self, columns: Collection[str]) -> Self:
        recipe = self.with_group(None) if self.grouped_by in columns else self
        return recipe.with_order(None) if self.order_by in columns else recipe

    def switched_off(self) -> Self:
        return self.but(steps=[step.but(enabled=False) for step in self.steps])

    def with_step(self, step: Step, at: int | None = None) -> Self:
        at = len(self.steps) if at is None else at
        return self.but(steps=(*self.steps[:at], step, *self.steps[at:]))

    def without_step(self, at: int) -> Self:
        return self.but(steps=self.steps[:at] + self.steps[at + 1 :])

    def with_step_changed(self, at: int, **changes: Any) -> Self:
        return self.without_step(at).with_step(self.steps[at].but(**changes), at)

    def with_step_moved(self, at: int, to: int) -> Self:
        return self.without_step(at).with_step(self.steps[at], to)
