"""The two ways in which work stops early."""


class Refusal(Exception):
    """This cannot work on this table. The message tells the analyst the cause and the remedy."""


class Cancelled(BaseException):
    """The analyst stopped the work. It is no Exception, so a plugin's own handlers let it pass."""
