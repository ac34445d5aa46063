"""Why work cannot be done."""

from collections.abc import Sequence


class Refusal(Exception):
    """This cannot work on this table. The message tells the analyst the cause and the remedy."""

    flag = ""
    """The remedy as the command line spells it. Only the command line shows it."""

    def __init__(self, *args: object, flag: str = "") -> None:
        super().__init__(*args)
        self.flag = flag

    def with_flags(self) -> str:
        """The message as the command line prints it."""
        return f"{self} [{self.flag}]" if self.flag else str(self)


class UnknownColumns(Refusal):
    """The host knows what became of them, and offers the remedy."""

    def __init__(self, *args: object, names: Sequence[str] = ()) -> None:
        super().__init__(*args)
        self.names = tuple(names)
