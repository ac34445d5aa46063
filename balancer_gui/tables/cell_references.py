"""Converts between positions, which count from 0, and a worksheet's cell references, such as AB12."""

from string import ascii_uppercase


def column_letters(column: int) -> str:
    letters = ascii_uppercase[column % 26]
    while (column := column // 26 - 1) >= 0:
        letters = ascii_uppercase[column % 26] + letters
    return letters


def column_position(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def cell_reference(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"
