"""Defines `RecipeSpec`, the immutable set-up of a job: its table settings, test set, seed and steps."""

from collections.abc import Collection, Mapping
from datetime import date
from typing import Any, Self

from pydantic import Field, JsonValue, model_validator

from ...messages import Message
from ...tables.settings import FrozenModel, TableSettings

ANY_THIRD_PARTY = "*"
"""This is the plugin of a step that is not built in, in a recipe that did not record the plugin's name."""


class Step(FrozenModel):
    method: str
    plugin: str | None = None
    """This plugin offers the method. None takes whichever installed plugin has that id."""
    plugin_version: str = Field(default="", exclude_if=lambda version: not version)
    """The step was made with this version of a third party's plugin. Any version may run it."""
    options: Mapping[str, JsonValue] = {}
    columns: tuple[str, ...] | None = None
    """None means the method's default, which for a normaliser is all numeric features."""
    enabled: bool = True
    answered: tuple[str, ...] = Field(default=(), exclude=True)
    """The analyst has set these options again for one other file. This is never saved."""


class HoldOut(FrozenModel):
    share: float = Field(default=0.2, gt=0, lt=1)
    start: date | None = None
    """The test set is the rows from this day on, by the recipe's `order_by`, whatever their share."""
    from_file: bool = False
    """The test set is a file of its own, which is given beside the table."""


class RecipeSpec(TableSettings):
    hold_out: HoldOut | None = None
    hold_out_chosen: bool = False
    """The analyst has decided whether to hold rows out, so the window does not decide for them."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    steps: tuple[Step, ...] = ()
    group: str | None = None
    """Rows that share a value in this column stay on one side of every split."""
    guess_group: bool = True
    """With no group and no order, keep together the rows of an ID that repeats, or else equal rows."""
    order_by: str | None = None
    """By this column of dates or numbers, the latest rows are held out, and folds train on earlier rows."""
    in_order: bool = False
    """This is like `order_by`, but it uses the order of the file."""
    model_ready: bool = False
    """The result is for a model, so the steps must leave only finite numbers in another file too."""
    tables: Mapping[str, TableSettings] = {}
    """This says how to read each other table that steps name."""

    @model_validator(mode="after")
    def _check_single_order(self) -> Self:
        if self.in_order and self.order_by is not None:
            raise ValueError(
                Message("rows can be ordered by a column or by their position in the file, but not by both")
            )
        return self

    def with_group(self, column: str | None) -> Self:
        """Keep rows together by this column. With None, split them one by one, even if an ID repeats."""
        return self.but(group=column, guess_group=self.guess_group and column is not None)

    def with_hold_out(self, share: float | None) -> Self:
        return self.but(hold_out=None if share is None else HoldOut(share=share), hold_out_chosen=True)

    def with_order(self, column: str | None, in_order: bool = False) -> Self:
        hold_out = self.hold_out and self.hold_out.but(start=self.hold_out.start if column else None)
        return self.but(order_by=column, in_order=in_order, hold_out=hold_out)

    def table_settings(self) -> TableSettings:
        """Return only what says how to read the table."""
        return TableSettings(**{name: getattr(self, name) for name in TableSettings.model_fields})

    def with_table(self, name: str, settings: TableSettings) -> Self:
        return self.but(tables={**self.tables, name: settings})

    def without_split_by(self, columns: Collection[str]) -> Self:
        recipe = self.but(group=None) if self.group in columns else self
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

    def with_step_answered(self, at: int, options: Mapping[str, Any]) -> Self:
        """Set a saved step's options for the file that it is about to be applied to."""
        step = self.steps[at]
        return self.with_step_changed(
            at, options={**step.options, **options}, answered=(*step.answered, *options)
        )

    def with_step_moved(self, at: int, to: int) -> Self:
        return self.without_step(at).with_step(self.steps[at], to)
