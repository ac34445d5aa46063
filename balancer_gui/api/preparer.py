"""Defines `Preparer`, the base class of methods that change columns or remove rows, and checks its `Edit`."""

from abc import abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, get_args

import numpy as np
import pyarrow as pa

from ..batches.batch import NUMERIC_KINDS, Batch, Column, Kind, Role
from ..messages import Message, Refusal, Text
from ..numerics import arrow
from ..numerics.arrays import Flags
from .array_checks import MalformedResult, checked_flags
from .context import Context
from .method import Method, Purpose, State


class Preparer(Method):
    """A preparer adds, drops, renames or recodes columns, or removes rows. It treats each row on its own."""

    purpose = Purpose.OTHER_PREPARER

    learns: ClassVar[type[State]] = State
    """`fit` returns a state of this class."""
    picks_columns: ClassVar[bool] = True
    """The analyst picks columns for it. Switch this off if the options name all that it reads."""
    default_columns_title: ClassVar[str] = "All suitable columns"
    """This is what the window calls the answer of `default_columns`."""
    needs_columns: ClassVar[bool] = True
    """Switch this off if the step should still run when `default_columns` finds none."""
    takes_target: ClassVar[bool] = False
    """Set this if the target may be among the picked columns."""
    removes_rows: ClassVar[bool] = False
    """With a `fit`, it removes training rows only. Without one, it says which rows belong to the study."""
    reads_all_rows: ClassVar[bool] = False
    """Set this if a row's result depends on other rows. A batch then has all real rows, in file order.

    The step must come before any that learns, and a file is not streamed through it. A table that it names
    holds more rows of the same kind, and has been through the earlier steps.
    """

    def sentence(self, columns: str, rows: str) -> Text:
        """Return the step's line in the list, given phrases such as "'age'" or "3 columns", and "12 rows"."""
        return default_sentence(self, columns).english

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        """Return the columns that it takes when the analyst picks none."""
        return []

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        """Return the columns that it needs besides the picked ones."""
        return []

    def check(self, batch: Batch, context: Context) -> None:
        """Refuse, or note, options that do not suit the table. It is never asked about another file."""

    def lay_out(self, columns: Sequence[Column], context: Context) -> State:
        """Instead of `fit`, return a state that depends only on the table's columns, which have no rows here.

        Use it to settle the names of new columns. The step still counts as one that learns nothing.
        """
        return State()

    def answerable_options(self) -> set[str]:
        """Return the options that the analyst may set again for another file, if the step learns nothing."""
        return set(type(self).model_fields)

    def fit(self, batch: Batch, context: Context) -> State:
        """Learn from the real training rows. Leave it out if there is nothing to learn."""
        return State()

    def fit_fold(self, batch: Batch, state: Any, context: Context) -> State:
        """Learn again from the rows outside one fold, so as to make the same columns as with `state`.

        Define it if the new values are learned from the classes. Each training row is then transformed with
        a state that did not see it, and all other rows with the `state` that `fit` returned.
        """
        return self.fit(batch, context)

    def is_cross_fitted(self) -> bool:
        return type(self).fit_fold is not Preparer.fit_fold

    @abstractmethod
    def transform(self, batch: Batch, state: Any, context: Context) -> "Edit":
        """Edit a batch, which may hold any rows, or none. Another file's batch may lack the target."""

    def optional_columns(self, columns: Sequence[str], state: Any) -> Collection[str]:
        """Return which of the columns that it reads another file, and so its batch, may lack."""
        return ()

    def inverse(self, batch: Batch, state: Any, context: Context) -> "Edit":
        """Undo `transform`, given every column. A preparer need not define this."""
        raise Refusal.of("no_inverse", "{title} cannot be reversed.", title=Message(self.title))

    def has_inverse(self) -> bool:
        return type(self).inverse is not Preparer.inverse


@dataclass(frozen=True, eq=False, kw_only=True)
class Edit:
    """A preparer's changes to a batch. The columns that it names must not depend on the batch's rows."""

    add: Sequence["NewColumn"] = ()
    drop: Collection[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    remove: Flags | None = None
    """A preparer that sets `removes_rows` gives true here for each row that is to go."""


@dataclass(frozen=True, eq=False)
class NewColumn:
    name: str
    values: Any
    """Give a numpy or Arrow array, or a list. NaN and None are missing. True and false become 1 and 0."""
    _: KW_ONLY
    instead_of: str | None = None
    """It takes this column's place, if there is one. Otherwise it goes last."""
    kind: Kind | None = None
    """If this is left out, it follows from the values' type."""
    role: Role | None = None
    """If this is left out, a column that keeps its name keeps its role, and any other is a feature."""
    encodes: bool = False
    """It stands for the labels of `instead_of`. To a resampler, all such columns are still one category."""
    keeps_units: bool = False
    """It is the same numeric column with some cells changed. The others are exported as they came in."""


def default_sentence(method: Preparer, columns: Text) -> Message:
    title = Message(method.title)
    return Message("{title}: {columns}", title=title, columns=columns) if method.picks_columns else title


def checked_edit(edit: object, batch: Batch, removes_rows: bool) -> Edit:
    """Return the edit with each new column's values as an Arrow array, and its kind filled in."""
    if not isinstance(edit, Edit):
        raise MalformedResult(f"transform returned {type(edit).__name__}, not an Edit")
    if (edit.remove is not None) != removes_rows:
        raise MalformedResult("`remove` must be given if, and only if, `removes_rows` is set")
    if removes_rows:
        if edit.add or edit.drop or edit.rename:
            raise MalformedResult("a step that removes rows cannot change columns too")
        return Edit(remove=checked_flags("remove", edit.remove, (batch.rows,)))
    if isinstance(edit.drop, str) or not isinstance(edit.add, list | tuple):
        raise MalformedResult("`drop` must be a list of names, and `add` a list of NewColumn")
    if unread := [name for name in (*edit.drop, *edit.rename) if name not in batch]:
        raise MalformedResult(f"it drops or renames {unread[0]!r}, which it was not given")
    added = [_checked_column(column, batch) for column in edit.add]
    names = [*edit.rename.values(), *(column.name for column in added)]
    if not all(isinstance(name, str) and name for name in names):
        raise MalformedResult("a column's name must be text, and not empty")
    return Edit(add=added, drop=tuple(edit.drop), rename=dict(edit.rename))


def layout_of(edit: Edit) -> Hashable:
    """Return all of a checked edit but its values. That must be the same for every batch."""
    added = tuple((new.name, new.instead_of, new.role, new.encodes, new.keeps_units) for new in edit.add)
    return added, frozenset(edit.drop), frozenset(edit.rename.items())


def _checked_column(column: object, batch: Batch) -> NewColumn:
    if not isinstance(column, NewColumn):
        raise MalformedResult(f"`add` holds {type(column).__name__}, not NewColumn")
    values = _as_array(column)
    if pa.types.is_boolean(values.type) or str(getattr(column.values, "dtype", "")) == "bool":
        column = replace(column, kind=column.kind or "category")
        values = values if values.type == pa.int8() else arrow.as_ones_and_zeros(values)
    if len(values) != batch.rows:
        raise MalformedResult(f"column {column.name!r} has {len(values)} values for {batch.rows} rows")
    if column.kind not in (None, *get_args(Kind)) or column.role not in (None, *get_args(Role)):
        raise MalformedResult(f"column {column.name!r} has an unknown kind or role")
    kind = column.kind or _kind_of(values)
    is_numeric = arrow.is_numeric(values)
    if (kind in NUMERIC_KINDS or column.keeps_units) and not is_numeric and values.null_count < len(values):
        raise MalformedResult(f"column {column.name!r} should hold numbers, not {values.type}")
    if column.keeps_units and column.name not in batch:
        raise MalformedResult(f"column {column.name!r} sets `keeps_units`, but is not one that it was given")
    if column.encodes and column.instead_of is None:
        raise MalformedResult(f"column {column.name!r} sets `encodes`, but has no `instead_of`")
    return replace(column, values=values, kind=kind)


def _as_array(column: NewColumn) -> pa.Array:
    values = column.values
    if isinstance(values, np.ndarray) and values.dtype == np.bool_:
        values = values.view(np.int8)  # Arrow would pack them into bits, only to unpack them again.
    try:
        if not isinstance(values, pa.Array | pa.ChunkedArray):
            is_text = isinstance(values, np.ndarray) and values.dtype.kind == "U"
            values = pa.array(values.tolist() if is_text else values, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError) as error:
        raise MalformedResult(f"column {column.name!r} is not a list of values of one type") from error
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if pa.types.is_dictionary(values.type):  # Labels stay coded, which spares finding their levels again.
        is_labels = arrow.is_text(values.dictionary) or pa.types.is_boolean(values.type.value_type)
        return values if is_labels else values.dictionary_decode()
    return values.cast(arrow.TEXT) if arrow.is_text(values) else values


def _kind_of(values: pa.Array) -> Kind:
    if arrow.is_numeric(values):
        return "integer" if pa.types.is_integer(values.type) else "number"
    if pa.types.is_temporal(values.type):
        return "date"
    return "category" if arrow.is_text(values) or pa.types.is_dictionary(values.type) else "text"
