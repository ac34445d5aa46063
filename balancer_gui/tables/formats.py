"""The file formats, and their extensions."""

from pathlib import Path
from typing import Literal, TypeAlias

Format: TypeAlias = Literal["csv", "tsv", "xlsx", "parquet", "arff"]

READABLE = ("csv", "tsv", "txt", "gz", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "arff")
WRITABLE: dict[str, Format] = {
    "csv": "csv",
    "tsv": "tsv",
    "txt": "tsv",
    "xlsx": "xlsx",
    "parquet": "parquet",
    "arff": "arff",
}


def extension(path: Path) -> str:
    """In lower case, with no dot, and looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]


def without_ending(path: Path) -> str:
    name = str(path).removesuffix(".gz")
    return name.removesuffix(Path(name).suffix)
