"""Recognises what a column's name suggests, such as an ID, a date or a target, and makes names unique."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

from ...messages import Message, Note

FILE_COLUMN = "_file"
"""In a stack of files or sheets, this column says where each row came from."""
_ID_WORDS = {"id", "uuid", "guid", "zip", "zipcode", "postcode", "iban", "ssn", "tckn", "kimlik"}
_SERIAL_WORDS = {
    *("no", "nr", "num", "number", "key", "code", "kod", "kodu", "numara", "numarası", "nummer"),
    *("phone", "tel", "telefon"),
}
_PLACE_WORDS = {"zip", "zipcode", "postcode", "postal", "posta"}
_ENTITY_WORDS = {
    *("patient", "customer", "client", "subject", "participant", "person", "user", "member", "account"),
    *("employee", "student", "household", "device", "machine", "email", "hasta", "müşteri", "kunde"),
}
_NUMBERED_WORDS = {
    *_ENTITY_WORDS,
    *("cust", "order", "invoice", "case", "loan", "row", "record", "transaction", "serial"),
}
_TARGET_WORDS = {
    *("class", "label", "target", "outcome", "churn", "churned", "fraud", "survived", "exited", "attrition"),
    *("diagnosis", "sınıf", "sinif", "etiket", "hedef", "sonuç", "klasse", "classe", "terk"),
}
_EVENT_WORDS = {
    *("churn", "churned", "fraud", "survived", "exited", "attrition", "default", "defaulted", "bankrupt"),
    *("died", "death", "readmitted", "dropout", "terk", "ayrıldı", "temerrüt"),
}
_NOT_THE_EVENT = {"of", "previous", "prev", "prior", "past", "ever", "history", "önceki"}
_OUTCOME_WORDS = {
    *_TARGET_WORDS,
    *_EVENT_WORDS,
    *("response", "result", "status", "left", "disease", "species", "category", "deposit", "converted"),
    *("purchased", "approved", "spam", "failure", "subscribed", "cancelled", "canceled", "renewed", "iptal"),
}
_DAY_WORDS = {
    *("date", "datetime", "timestamp", "dob", "birthdate", "birthday", "yyyymm"),
    *("tarih", "tarihi", "fecha"),
}
_MOMENT_WORDS = {
    *("time", "ts", "dt", "at", "on", "epoch", "unix", "utc", "created", "updated", "modified"),
    *("login", "seen", "zaman", "zamanı", "zeit", "zeitstempel"),
}
_PREPOSITIONS = {"to", "at", "on", "by", "per", "since", "from", "before", "after"}
_AMOUNT_WORDS = {"amount", "total", "sales", "cost", "price", "count", "balance", "salary", "tutar", "tutarı"}
_WORD = re.compile(r"[^\W_]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_JOINED_SUFFIX = re.compile(r"(.+?)(id|num|number|no|nr|key)")
_DIAGNOSIS = re.compile(r"(?:icd|dx|diag)\d*")
_INDEX = re.compile(r"column_1|__index_level_\d+__|Unnamed: 0(\.\d+)*(_[xy])?|index(_[xy])?|level_0|\.\.\.1")


def provenance_name(name: str) -> str | None:
    """Return which column of an export this is, if any. An export adds a further _ where a name is taken."""
    plain = name.rstrip("_").removeprefix("v")  # In SPSS, a name begins with a letter.
    return plain if plain in ("_row", "_origin", "_parent_1", "_parent_2", "_weight", FILE_COLUMN) else None


def names_an_entity(name: str) -> bool:
    """Recognise something that can have many rows, as in 'patient', 'customer_no' and 'store_id'."""
    words = _words(name)
    if _PLACE_WORDS & set(words):
        return False
    rest = {word.removesuffix("id") or word for word in words} - _SERIAL_WORDS - {"name"}
    is_entity = len(rest) == 1 and rest <= _ENTITY_WORDS
    return is_entity or names_an_id(name) or words in (["pid"], ["uid"], ["mrn"])


def names_a_date(name: str) -> bool:
    has_date_word = bool({"date", "datetime", "timestamp", "tarih", "datum"} & set(_words(name)))
    return has_date_word and not names_a_birth_date(name)


def names_a_moment(name: str, *, only_days: bool = False) -> bool:
    """Recognise 'signup_date' and 'last_login'. With `only_days`, the name must clearly mean a date."""
    words = _words(name)
    if _AMOUNT_WORDS & set(words) or _PREPOSITIONS & set(words[1:-1]):  # 'mileage_on_date' is not a date.
        return False
    names_a_day = any(word in _DAY_WORDS or word.endswith("datum") for word in words)
    return names_a_day or (not only_days and bool(_MOMENT_WORDS & set(words[-1:])))


def names_a_class(name: str) -> bool:
    """Recognise 'label' and 'product_code', whose numbers stand for classes however many there are."""
    return bool({"class", "label", "category", "code", "id", "sınıf", "klasse"} & set(_words(name)[-1:]))


def names_a_property(name: str) -> bool:
    """Recognise 'postcode' and 'diagnosis', whose codes describe a row and do not say whose it is."""
    properties = {*_PLACE_WORDS, "diagnosis", "class", "label", "category", "type"}
    return any(word in properties or _DIAGNOSIS.fullmatch(word) for word in _words(name))


def names_an_index(name: str) -> bool:
    """Recognise the names that pandas and R give to row numbers."""
    return _INDEX.fullmatch(name) is not None


def is_bookkeeping(name: str) -> bool:
    """Recognise row numbers and the columns that an export adds, which do not say whose row it is."""
    return bool(provenance_name(name)) or names_an_index(name)


def names_a_birth_date(name: str) -> bool:
    return any(word.startswith(("birth", "born", "dob", "doğum", "geburt")) for word in _words(name))


def names_an_id(name: str) -> bool:
    words = _words(name)
    is_postcode = words[-2:] in (["postal", "code"], ["posta", "kodu"])
    return is_postcode or bool(_ID_WORDS & {*words[:1], *words[-1:]})


def names_a_serial(name: str) -> bool:
    """Recognise 'order_no'. This also matches 'error_code', so the values must confirm it."""
    words = _words(name)
    if name.lower().endswith("nummer"):
        return True
    return bool(_SERIAL_WORDS & set(words[-1:])) or words in (["index"], ["row"], ["sıra"], ["unnamed", "0"])


def names_a_numbered_thing(name: str) -> bool:
    """Recognise 'ward_no' and 'şube_kodu', but not 'children_num' or 'visit_number', which may be counts."""
    words = _words(name)
    is_plural = len(words) > 1 and re.search("[^su]s$", words[-2]) is not None  # 'votes_no' is a count.
    return len(words) > 1 and not is_plural and words[-1] in ("no", "nr", "key", "kod", "kodu", "numarası")


def names_a_code(name: str) -> bool:
    """Recognise a column in which two spellings of a number, such as 250.0 and 250.00, may differ."""
    return names_a_serial(name) or any(map(_DIAGNOSIS.fullmatch, _words(name)))


def names_a_target(name: str) -> bool:
    words = _words(name)
    is_target = len(words) in (1, 2) and words[-1] in _TARGET_WORDS and words[0] in {*_TARGET_WORDS, "is"}
    return is_target or words == ["y"]


def names_an_event(name: str) -> bool:
    """Recognise something that happened and that a model could predict, as in 'loan_default'."""
    words = _words(name)
    return bool(_EVENT_WORDS & {*words[:1], *words[-1:]}) and not _NOT_THE_EVENT & set(words)


def may_name_a_target(name: str) -> bool:
    """Recognise names such as 'default' and 'loan_status', which are often those of features too."""
    words = _words(name)
    return bool(_OUTCOME_WORDS & {*words[:1], *words[-1:]})


def unused_name(wanted: str, taken: Collection[str], notes: list[Note]) -> str:
    name = wanted
    while name in taken:
        name += "_"
    if name != wanted:
        template = Message("The table already has a column {columns}, so the added column is named {name!q}.")
        notes.append(Note.of("added_column_renamed", template, columns=[wanted], name=name))
    return name


def usable_names(header: Sequence[str], notes: list[Note]) -> list[str]:
    """Give every column a name that is unique and not empty."""
    given = [unicodedata.normalize("NFC", name) for name in header]
    names: dict[str, None] = {}
    reserved = set(given)
    for position, name in enumerate(given, 1):
        if name and name not in names:
            names[name] = None
            continue
        stem = name or f"column_{position}"
        spellings = (stem if n == 1 else f"{stem}_{n}" for n in range(1, 2 * len(given) + 2))
        free = next(spelling for spelling in spellings if spelling not in reserved)
        reserved.add(free)
        names[free] = None
        notes.append(_renaming_note(position, name, free))
    return list(names)


def _renaming_note(position: int, given: str, name: str) -> Note:
    if given:
        return Note.of(
            "repeated_name",
            "Column {position:d} has the duplicate name {given!q}, so it is renamed to {columns}.",
            columns=[name],
            merged="{notes} columns have duplicate names, so they are renamed to {columns}.",
            position=position,
            given=given,
        )
    return Note.of(
        "unnamed_column",
        "Column {position:d} has no name, so it is named {columns}.",
        columns=[name],
        merged="{notes} columns have no name, so they are named {columns}.",
        position=position,
    )


@lru_cache(2**15)
def _words(name: str) -> list[str]:
    words = _WORD.findall(_CAMEL_CASE.sub(" ", name).replace("İ", "i").lower())
    joined = _JOINED_SUFFIX.fullmatch(words[-1]) if words else None
    return [*words[:-1], *joined.groups()] if joined and joined[1] in _NUMBERED_WORDS else words
