"""Reads and sets the WEIGHT BY variable of an SPSS file, which pyreadstat neither reports nor writes.

The header names it by its record in the dictionary. A variable has one record for every 8 bytes of its width,
and text of over 255 bytes is stored as several variables.
"""

import re
import struct
from pathlib import Path
from typing import IO

_LAYOUT_OFFSET = 64
_WEIGHT_OFFSET = 76
_DICTIONARY_OFFSET = 176
# These are the types of the dictionary's records.
_VARIABLE = 2
_LABELS = 3
_LABELLED = 4
_DOCUMENT = 6
_EXTENSION = 7

_LONG_TEXT_SUBTYPE = 14
_CONTINUATION_WIDTH = -1
_BYTES_IN_A_SEGMENT = 252


def weight_position(path: Path) -> int | None:
    with path.open("rb") as file:
        dictionary = _Dictionary(file)
        file.seek(_WEIGHT_OFFSET)
        (record,) = dictionary.integers(1)
        try:
            return dictionary.first_records().index(record) if record else None
        except (ValueError, struct.error):  # The header names no variable, so SPSS weights by none.
            return None


def set_weight(path: Path, position: int) -> None:
    with path.open("r+b") as file:
        dictionary = _Dictionary(file)
        record = dictionary.first_records()[position]
        file.seek(_WEIGHT_OFFSET)
        file.write(struct.pack(f"{dictionary.byte_order}i", record))


class _Dictionary:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.seek(_LAYOUT_OFFSET)
        self.byte_order = "<" if file.read(1) != b"\0" else ">"

    def integers(self, count: int) -> tuple[int, ...]:
        return struct.unpack(f"{self.byte_order}{count}i", self._file.read(4 * count))

    def first_records(self) -> list[int]:
        """Return the number, from 1, of each column's first record."""
        self._file.seek(_DICTIONARY_OFFSET)
        variables = []
        record = 0
        while (kind := self.integers(1)[0]) == _VARIABLE:
            record += 1
            width, has_label, missing_values, _, _ = self.integers(5)
            name = self._file.read(8).rstrip()
            label_size = self.integers(1)[0] if has_label else 0
            self._skip(4 * -(-label_size // 4) + 8 * abs(missing_values))
            if width != _CONTINUATION_WIDTH:
                variables.append((name, record))
        long_texts = self._long_texts(kind)
        records = []
        segments_left = 0
        for name, record in variables:
            if not segments_left:
                records.append(record)
                segments_left = -(-long_texts.get(name, 1) // _BYTES_IN_A_SEGMENT)
            segments_left -= 1
        return records

    def _long_texts(self, kind: int) -> dict[bytes, int]:
        """Read on from a record of this kind, and return the width of each text of over 255 bytes."""
        while kind in (_LABELS, _LABELLED, _DOCUMENT, _EXTENSION):
            if kind == _LABELS:
                for _ in range(self.integers(1)[0]):
                    self._skip(8)
                    self._skip(ord(self._file.read(1)) | 7)
            elif kind == _EXTENSION:
                subtype, size, count = self.integers(3)
                if subtype == _LONG_TEXT_SUBTYPE:
                    pairs = re.findall(rb"([^=\0\t]+)=(\d+)", self._file.read(size * count))
                    return {name: int(width) for name, width in pairs}
                self._skip(size * count)
            else:
                self._skip(self.integers(1)[0] * (4 if kind == _LABELLED else 80))
            (kind,) = self.integers(1)
        return {}

    def _skip(self, size: int) -> None:
        self._file.seek(max(size, 0), 1)
