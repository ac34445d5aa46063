"""The words for yes and no, so that yes can be coded as 1 whichever is commoner."""

from collections.abc import Sequence

_NO = {"no", "false", "negative", "hayir", "yanliş", "yanlis", "yok", "negatif", "olumsuz", "nein", "falsch"}
_YES = {"yes", "true", "positive", "evet", "doğru", "dogru", "var", "pozitif", "olumlu", "ja", "wahr"}
_INITIALS = (("n", "y"), ("f", "t"), ("h", "e"))
"""One of these says nothing alone: F is also female."""


def no_before_yes(labels: Sequence[str]) -> list[str]:
    """Return the labels with no first and yes second, or nothing if they do not mean those."""
    words = {label: label.replace("İ", "i").lower().replace("ı", "i").strip().rstrip(".") for label in labels}
    no = [label for label in labels if words[label] in _NO]
    yes = [label for label in labels if words[label] in _YES]
    for pair in _INITIALS:
        if sorted(words.values()) == sorted(pair):
            return sorted(labels, key=lambda label: pair.index(words[label]))
    others = [label for label in labels if label not in (*no, *yes)]
    if len(no) == len(yes) == 1:
        return [*no, *yes, *others]
    return [*no, *others, *yes] if len(labels) == 2 and len(others) == 1 else []
