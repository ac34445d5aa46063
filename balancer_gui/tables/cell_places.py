"""How a worksheet names its columns and cells. Rows and columns count from 0."""

from string import ascii_uppercase


def column_letters(column: int) -> str:
    letters = ascii_uppercase[column % 26]
    while (column := column // 26 - 1) >= 0:
        letters = ascii_uppercase[column % 26] + letters
    return letters


def column_position(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def place(row: int, column: int) -> str:
    """Such as AB12."""
    return f"{column_letters(column)}{row + 1}"
