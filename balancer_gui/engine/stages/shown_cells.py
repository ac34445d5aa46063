"""Gives a column's cells as the window shows them, with dates and numbers that follow the locale."""

from contextlib import suppress
from datetime import datetime, timezone

import pyarrow as pa

from ...messages import Refusal, Text, date_text, localised
from ...messages.date_format import ISO_DATE
from ...numerics import arrow
from ...numerics.cell_text import as_text
from ...tables.columns.dates.text_dates import DayMonthOrder, TextDates
from .lookup import cell_texts


def shown_cells(cells: pa.Array | pa.ChunkedArray, kind: str, order: DayMonthOrder | None) -> list[Text]:
    """Return a few cells of a column. A date that has no certain reading stays as it is written."""
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    texts = cell_texts(pa.chunked_array([cells]))
    if kind != "date":
        is_number = arrow.is_numeric(cells)
        return [localised(text, grouped=False) if is_number else text for text in texts]
    if not pa.types.is_temporal(cells.type) and not all(map(ISO_DATE.fullmatch, filter(None, texts))):
        with suppress(Refusal, ValueError):  # Python takes no time zone beyond 24 hours.
            texts = _in_iso_form(as_text(cells), texts, order)
    return [date_text(text) if ISO_DATE.fullmatch(text) else text for text in texts]


def _in_iso_form(cells: pa.Array, texts: list[str], order: DayMonthOrder | None) -> list[str]:
    """Read only these cells, since the whole column may take seconds, and leave its order marked unused."""
    reader = TextDates(cells, DayMonthOrder(None, order.found if order else None, list))
    dates = reader.of(cells, "", strict=False).to_pylist()
    offsets = reader.offsets(cells, "")
    zones = [None] * len(cells) if offsets is None else offsets.to_pylist()
    spelled = []
    for text, moment, zone in zip(texts, dates, zones, strict=True):
        if isinstance(moment, datetime) and zone is not None:
            moment = moment.replace(tzinfo=timezone(zone))
        iso = text if moment is None or ISO_DATE.fullmatch(text) else str(moment)
        spelled.append(iso if ":" in text else iso.removesuffix(" 00:00:00"))
    return spelled
