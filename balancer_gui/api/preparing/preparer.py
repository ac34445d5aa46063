"""This module defines `Preparer`, the base class of steps that add or change columns, or remove rows."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

from ...batches.batch import Batch, Column
from ...messages import Message, Refusal, Text
from ..context import Context
from ..method import Method, Purpose, State
from .edit import Edit


class Preparer(Method):
    """A preparer adds, drops, renames or recodes columns, or removes rows. It treats each row on its own."""

    purpose = Purpose.OTHER_PREPARER

    learns: ClassVar[type[State]] = State
    """`fit` returns a state of this class."""
    picks_columns: ClassVar[bool] = True
    """The analyst picks columns for it. Switch this off if the options name all that it reads."""
    default_columns_title: ClassVar[str] = "The usual columns"
    """This is what the window calls the answer of `default_columns`."""
    takes_target: ClassVar[bool] = False
    """Set this if the target may be among the picked columns."""
    removes_rows: ClassVar[bool] = False
    """With a `fit`, it removes training rows only. Without one, it says which rows belong to the study."""

    def sentence(self, columns: str, rows: str) -> Text:
        """Return how the step reads in the list, given phrases such as 'age and town' and '12 rows'."""
        title = Message(self.title)
        return Message("{title} of {columns}", title=title, columns=columns) if self.picks_columns else title

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        """Return the columns that it takes when the analyst picks none."""
        return []

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        """Return the columns that it needs besides the picked ones."""
        return []

    def check(self, batch: Batch, context: Context) -> None:
        """Refuse, or note, options that do not suit the table. It is never asked about another file."""

    def fit(self, batch: Batch, context: Context) -> State:
        """Learn from the real training rows. Leave it out if there is nothing to learn."""
        return State()

    @abstractmethod
    def transform(self, batch: Batch, state: Any, context: Context) -> Edit:
        """Edit a batch, which may hold any rows, or none. Another file's batch may lack the target."""

    def optional_columns(self, columns: Sequence[str], state: Any) -> Collection[str]:
        """Return which of the columns that it reads another file, and so its batch, may lack."""
        return ()

    def inverse(self, batch: Batch, state: Any, context: Context) -> Edit:
        """Undo `transform`, given every column. A preparer need not define this."""
        raise Refusal.of("no_inverse", "{title} has no inverse.", title=Message(self.title))

    def has_inverse(self) -> bool:
        return type(self).inverse is not Preparer.inverse
