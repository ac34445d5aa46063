"""The base class of preparers."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

from ...batches.batch import Batch, Column
from ...messages import Refusal, Text
from ..context import Context
from ..method import Method, Purpose, State
from .edit import Edit


class Preparer(Method):
    """Adds, drops, renames or recodes columns, or removes rows. It treats each row on its own."""

    purpose = Purpose.OTHER_PREPARER

    learns: ClassVar[type[State]] = State
    """The class of the state that `fit` returns."""
    picks_columns: ClassVar[bool] = True
    """Whether the analyst picks columns for it. Switch it off if the options name all that it reads."""
    default_columns_title: ClassVar[str] = "The usual columns"
    """What the window calls the answer of `default_columns`."""
    takes_target: ClassVar[bool] = False
    """Whether the target may be among the picked columns."""
    removes_rows: ClassVar[bool] = False
    """With a `fit`, it removes training rows only. Without one, it says which rows belong to the study."""

    def sentence(self, columns: str, rows: str) -> Text:
        """How the step reads in the list. `columns` is as in 'age and town', and `rows` as in '12 rows'."""
        return f"{self.title} of {columns}" if self.picks_columns else self.title

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        """Which of the table's columns it takes when the analyst picks none."""
        return []

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        """Which columns it needs besides the picked ones."""
        return []

    def check(self, batch: Batch, context: Context) -> None:
        """Refuse, or note, options that do not suit the table. It is never asked about another file."""

    def fit(self, batch: Batch, context: Context) -> State:
        """Learn from the real training rows. Leave it out if there is nothing to learn."""
        return State()

    @abstractmethod
    def transform(self, batch: Batch, state: Any, context: Context) -> Edit:
        """The batch may hold any rows, or none. Another file's batch may lack the target."""

    def optional_columns(self, columns: Sequence[str], state: Any) -> Collection[str]:
        """Which of the columns that it reads another file may lack. The batch then lacks them too."""
        return ()

    def inverse(self, batch: Batch, state: Any, context: Context) -> Edit:
        """Undo `transform`, given every column. Optional."""
        raise Refusal(f"{self.title} has no inverse.")

    def has_inverse(self) -> bool:
        return type(self).inverse is not Preparer.inverse
