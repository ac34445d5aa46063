"""Encodes a category as one 0/1 column (a "flag") per label, pooling rare labels, and decodes them again."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa
from pydantic import Field

from balancer_gui.api import (
    Batch,
    ChoiceTitles,
    Column,
    Context,
    Edit,
    Message,
    NewColumn,
    Preparer,
    Purpose,
    Refusal,
    Slider,
    State,
    plain_names,
)

from .. import references
from .base import categories_to_encode, with_progress
from .fill_categories import BLANK


class Flags(State):
    labels: list[str]
    """These have a flag of their own."""
    dropped: list[str]
    """This holds the first label, if that has no flag."""
    rare: list[str]
    """These share the last flag."""
    numeric: bool = Field(repr=False)
    """The labels are numbers."""
    tick_box: bool = Field(default=False, repr=False)
    """A blank cell gives 0, and not a missing value."""
    plain: bool = Field(default=False, repr=False)
    """The names hold nothing that LightGBM or XGBoost refuse."""

    def names(self, column: str) -> list[str]:
        names = [f"{column}_{label}" for label in self.labels]
        other = f"{column}_other"
        while other in names:
            other += "_"
        names = [*names, other] if self.rare else names
        return plain_names([unicodedata.normalize("NFC", name) for name in names]) if self.plain else names

    def labels_by_code(self) -> pa.Array:
        """Return the label for each flag, then that for no flag set, and then null for a missing value."""
        unflagged = self.dropped[0] if self.dropped else None
        labels = pa.array([*self.labels, *([None] if self.rare else []), unflagged, None], pa.string())
        if not self.numeric:
            return labels
        is_whole = all(label.lstrip("-").isdecimal() for label in (*self.labels, *self.dropped))
        return labels.cast(pa.int64() if is_whole else pa.float64())


class FlagsByColumn(State):
    columns: dict[str, Flags]


class OneHot(Preparer):
    """Makes a 0/1 column for each category.

    Use it when your model accepts only numbers.
    """

    id = "one_hot"
    title = "One-hot encoding (dummies)"
    also_called = ("dummy variables", "get_dummies", "OneHotEncoder", "indicator", "encode", "categorical")
    purpose = Purpose.ENCODE
    rank = 1
    main_options = ("drop",)
    source = "Pedregosa et al., 2011 (scikit-learn's OneHotEncoder)"
    citations = (references.SCIKIT_LEARN,)
    learns = FlagsByColumn
    default_columns_title = "All category features"

    drop: Annotated[
        Literal["none", "first", "if_binary"],
        ChoiceTitles(
            {"none": "Keep all categories", "first": "Drop the first", "if_binary": "Drop the first of two"}
        ),
    ] = Field(
        default="none",
        title="Drop a category",
        description="'Drop the first' makes no dummy column for the first (reference) category. 'Drop the "
        "first of two' does this only for columns with two categories.",
    )
    max_levels: Annotated[int, Slider(2, 100)] = Field(
        default=30,
        ge=2,
        le=10_000,
        title="Maximum categories",
        description="If a column has more categories than this, the rarest ones share one dummy column, "
        "called 'other'.",
    )
    by_meaning: bool = Field(
        default=True,
        title="Detect scales and tick boxes",
        description="A rating scale, such as low, medium, high, keeps its order. A tick box column becomes "
        "one 0/1 column.",
    )
    plain_names: bool = Field(
        default=True,
        title="Use safe column names",
        description='Replace the characters [ ] { } < , : and " in the new names, because LightGBM or '
        "XGBoost rejects them.",
    )

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Make dummy columns for {columns}", columns=columns)

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return categories_to_encode(columns)

    def fit(self, batch: Batch, context: Context) -> FlagsByColumn:
        flags = {column.name: self._flags_for(column, context) for column in batch.columns}
        count = sum(len(flags[name].names(name)) for name in flags)
        if count > (most := batch.capacity + len(flags)):
            raise Refusal.of(
                "too_many_flags",
                "This step would make {count:# dummy column|# dummy columns}, but the table has room for "
                "only {most}. Lower the maximum number of categories, or choose fewer columns.",
                count=count,
                most=most,
                flag="max_levels=N",
            )
        return FlagsByColumn(columns=flags)

    def transform(self, batch: Batch, state: FlagsByColumn, context: Context) -> Edit:
        added = []
        for column in with_progress(batch.columns, context):
            flags = state.columns[column.name]
            known = [*flags.dropped, *flags.labels, *flags.rare]
            codes = column.codes(known)
            if unseen := np.count_nonzero(codes == len(known)):
                context.note(
                    "unseen_labels",
                    "In column {columns}, {count:# row has|# rows have} a category that is not in the "
                    "training rows. {count:Its|Their} dummy columns are all 0.",
                    merged="{notes} columns have categories that are not in the training rows: {columns}. "
                    "The dummy columns are all 0 for those categories.",
                    columns=[column.name],
                    count=unseen,
                )
            missing = codes < 0 if (codes < 0).any() and not flags.tick_box else None
            codes = codes.astype(np.int16) if len(known) < 2**15 else codes  # This halves what is read.
            first_rare = len(known) - len(flags.rare)
            for code, name in enumerate(flags.names(column.name), len(flags.dropped)):
                is_set = codes == code if code < first_rare else (codes >= first_rare) & (codes < len(known))
                values = is_set if missing is None else pa.array(is_set, mask=missing)
                added.append(NewColumn(name, values, instead_of=column.name, encodes=True))
        return Edit(add=added, drop=[column.name for column in batch.columns])

    def inverse(self, batch: Batch, state: FlagsByColumn, context: Context) -> Edit:
        added = []
        dropped = []
        for name, flags in state.columns.items():
            names = flags.names(name)
            if not names or not all(flag in batch for flag in names):  # What is left of them stays.
                continue
            values = np.column_stack([batch[flag].numbers for flag in names])
            codes = np.where((values > 0.5).any(axis=1), np.nan_to_num(values).argmax(axis=1), len(names))
            codes[np.isnan(values).any(axis=1)] = len(names) + 1
            if flags.rare and (count := np.count_nonzero(codes == len(flags.labels))):
                template = Message(
                    "Column {columns} has {count:# missing value|# missing values}, because the rare "
                    "categories in 'other' cannot be restored."
                )
                context.note("rare_labels_lost", template, columns=[name], count=count)
            labels = flags.labels_by_code().take(codes)
            added.append(NewColumn(name, labels, instead_of=names[0], kind="category"))
            dropped += names
        return Edit(add=added, drop=dropped)

    def _flags_for(self, column: Column, context: Context) -> Flags:
        labels = _labels_by_meaning(column) if self.by_meaning else list(column.counts)
        is_tick_box = self.by_meaning and column.is_tick_box
        is_filled_tick_box = self.by_meaning and len(labels) == 2 and BLANK in labels
        drop_is_asked = self.drop == "first" or (self.drop == "if_binary" and len(column.counts) == 2)
        drops_first = is_filled_tick_box or (drop_is_asked and not is_tick_box)
        labels, rare = self._common_and_rare(labels, column, context)
        flags = Flags(
            labels=labels[1:] if drops_first else labels,
            dropped=labels[:1] if drops_first else [],
            rare=rare,
            numeric=column.holds_numbers,
            tick_box=is_tick_box,
            plain=self.plain_names,
        )
        if not flags.names(column.name):
            template = Message(
                "Column {columns} was dropped, because it has too few categories to make a dummy column."
            )
            context.note("no_flags", template, columns=[column.name])
        return flags

    def _common_and_rare(
        self, labels: list[str], column: Column, context: Context
    ) -> tuple[list[str], list[str]]:
        if len(labels) <= self.max_levels:
            return labels, []
        common = set(sorted(labels, key=lambda label: -column.counts[label])[: self.max_levels - 1])
        rare = [label for label in labels if label not in common]
        context.note(
            "rare_labels_share_flag",
            "Column {columns} has {total} categories, so the {count} rarest share one dummy column.",
            columns=[column.name],
            total=len(column.counts),
            count=len(rare),
        )
        return [label for label in labels if label in common], rare


def _labels_by_meaning(column: Column) -> list[str]:
    """Return a scale's labels in its order. Other text is sorted the same however its accents are stored."""
    if column.scale_order and (len(column.counts) > 2 or BLANK not in column.counts):
        return list(column.scale_order)
    if column.holds_numbers:
        return list(column.counts)
    return sorted(column.counts, key=lambda label: (label != BLANK, unicodedata.normalize("NFC", label)))
