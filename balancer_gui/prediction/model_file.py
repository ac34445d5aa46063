"""Reads and writes model files, which hold a fitted recipe, an encoder and a model, but no code.

A model file is a ZIP archive of `model.json` and of the model's arrays, each as its bare bytes.
"""

import io
import json
import math
import struct
import zipfile
import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Literal, Self

import numpy as np
import pyarrow as pa
from pydantic import Field, FiniteFloat, JsonValue, NonNegativeInt, model_validator

from ..api.stored_model import StoredModel, stored_model_from
from ..engine.recipes.recipe_file import SavedRecipe
from ..engine.training.features import FeatureEncoder
from ..engine.training.thresholds import Sigmoid
from ..messages import Message, Refusal
from ..numerics.arrays import Floats
from ..tables.settings import FrozenModel
from ..tables.writing.atomic_files import atomic_write
from ..version import __version__

EXTENSION = ".model"
FORMAT_VERSION = 1
_MOST_BYTES = 2**30
_MOST_JSON_BYTES = 2**27
_CONTENTS = "model.json"
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, RuntimeError)
"""`zipfile` raises RuntimeError for what looks encrypted, and its subclasses for what it cannot unpack."""


class InputColumn(FrozenModel):
    """This is a column as the analyst knows it, before any step renamed, scaled or encoded it."""

    name: str
    features: tuple[NonNegativeInt, ...] = Field(min_length=1)
    """These are the positions of the encoder's features that come from it."""
    is_made: bool = False
    """A step makes it, so a file need not have it."""
    typical: float | None = None
    """This is the median, if it is a number."""
    edges: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()
    """The training rows have these shares in each bin or label, in any other label, and missing."""
    importance: float | None = None
    """PR-AUC falls by this much on unseen rows when its values are shuffled."""

    @model_validator(mode="after")
    def _has_a_share_for_each_bin(self) -> Self:
        if len(self.shares) != len(self.labels if self.typical is None else self.edges) + 2:
            raise ValueError("the shares do not match the bins")
        return self


class Decision(FrozenModel):
    """This turns a two-class model's probability into a risk, and the risk into a class."""

    rare: NonNegativeInt
    common: NonNegativeInt
    slope: FiniteFloat
    intercept: FiniteFloat
    floor: float = Field(gt=0, lt=0.5)
    threshold: FiniteFloat

    def risks(self, probabilities: Floats) -> Floats:
        return Sigmoid(self.slope, self.intercept, self.floor).risks(probabilities[:, self.rare])


class CrossValidation(FrozenModel):
    rows: int
    folds: int
    pr_auc: float
    roc_auc: float
    recall: float
    precision: float
    """With two classes, these two are at the threshold. With more, all four are means over the classes."""
    flagged_share: float | None = None


class TreeLine(FrozenModel):
    """This is a node of a single tree, for drawing it. Its condition is in the input column's own units."""

    depth: int = Field(ge=0, le=64)
    column: str = ""
    relation: Literal["", "<=", ">", "is", "is not", "other"] = ""
    value: float | str | None = None
    counts: tuple[NonNegativeInt, ...]
    """So many real training rows of each class reach it."""


class ModelFacts(FrozenModel):
    """This is all that a model file says, apart from the recipe and the model's arrays."""

    model: str
    title: str
    options: Mapping[str, JsonValue]
    weighted: bool
    trained_on: str
    trained_rows: int
    target: str
    """This is the target's name after the steps."""
    classes: tuple[str, ...] | tuple[bool, ...] | tuple[int, ...] | tuple[float, ...]
    """These are the classes as the training table has them, in the model's order."""
    class_texts: tuple[str, ...]
    """These are the classes as they are after the steps, which may have coded them."""
    encoder: FeatureEncoder
    inputs: tuple[InputColumn, ...]
    decision: Decision | None
    """This is None if there are more than two classes."""
    scores: CrossValidation
    tree: tuple[TreeLine, ...] = ()


class _StoredArray(FrozenModel):
    dtype: str = Field(pattern=r"^[<|][fiub][1248]$")
    shape: tuple[NonNegativeInt, ...] = Field(max_length=4)


class _Contents(ModelFacts):
    format_version: int
    written_by: str
    recipe: Mapping[str, JsonValue]
    kind: str
    arrays: Mapping[str, _StoredArray]


@dataclass(frozen=True, eq=False)
class SavedModel:
    facts: ModelFacts
    recipe: SavedRecipe
    model: StoredModel

    def __post_init__(self) -> None:
        facts = self.facts
        count = self.model.class_count
        used = sorted(position for column in facts.inputs for position in column.features)
        fits = (
            facts.encoder.starts[-1] == self.model.feature_count,
            used == list(range(len(facts.encoder.features))),
            len(facts.classes) == len(facts.class_texts) == count,
            facts.decision is None or max(facts.decision.rare, facts.decision.common) < count,
            all(len(line.counts) == count for line in facts.tree),
        )
        if not all(fits):
            raise ValueError("its parts do not match")

    @cached_property
    def class_cells(self) -> pa.Array:
        return pa.array(self.facts.classes)

    def write(self, path: Path, sources: Collection[Path] = ()) -> None:
        data = self.to_bytes()
        with atomic_write(path, sources) as file:
            file.write(data)

    def to_bytes(self) -> bytes:
        arrays = {name: np.ascontiguousarray(array) for name, array in self.model.arrays().items()}
        shapes = {name: array.shape for name, array in self.model.arrays().items()}
        contents = {
            "format_version": FORMAT_VERSION,
            "written_by": f"Balancer {__version__}",
            **self.facts.model_dump(mode="json"),
            "recipe": self.recipe.to_json(),
            "kind": self.model.kind,
            "arrays": {name: {"dtype": arrays[name].dtype.str, "shape": shapes[name]} for name in arrays},
        }
        members = {_CONTENTS: json.dumps(contents, ensure_ascii=False).encode()}
        members |= {f"arrays/{name}": array.tobytes() for name, array in arrays.items()}
        _check_sizes({name: len(data) for name, data in members.items()})
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, data in members.items():
                # A ZipInfo has a fixed date, so one model always gives one file.
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=3)
        return buffer.getvalue()

    @classmethod
    def read(cls, path: Path) -> "SavedModel":
        try:
            with path.open("rb") as file:
                return cls.from_file(file)
        except OSError as error:
            advice = Message("{reason}. Check the file name and the folder.", reason=error.strerror)
            cause = Refusal.of("cannot_open", advice)
        except Refusal as refusal:
            cause = refusal
        template = Message("Cannot open the model {name!q}. {reason}")
        raise Refusal.of(cause.kind, template, name=path.name, reason=cause.message)

    @classmethod
    def from_file(cls, file: IO[bytes]) -> "SavedModel":
        try:
            with zipfile.ZipFile(file) as archive:
                return cls._from_archive(archive)
        except (*_ARCHIVE_ERRORS, LookupError, TypeError, ValueError, OverflowError):
            raise Refusal.of(
                "model_damaged",
                "The file is damaged, or is not a Balancer model. Use another copy, or train it again.",
            ) from None

    @classmethod
    def _from_archive(cls, archive: zipfile.ZipFile) -> "SavedModel":
        members = archive.infolist()
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise ValueError
        _check_sizes({member.filename: member.file_size for member in members})
        saved: Any = json.loads(_read_member(archive, _CONTENTS))
        if (version := saved["format_version"]) > FORMAT_VERSION:
            template = Message(
                "The file was saved by a newer Balancer (format {version}; this version reads up to "
                "format {latest:d}). Update Balancer to open it."
            )
            raise Refusal.of("model_too_new", template, version=version, latest=FORMAT_VERSION)
        contents = _Contents.model_validate(saved)
        arrays = {}
        for name, array in contents.arrays.items():
            values = np.frombuffer(_read_member(archive, f"arrays/{name}"), array.dtype)
            if len(values) != math.prod(array.shape):
                raise ValueError
            arrays[name] = values.reshape(array.shape)
        facts = ModelFacts(**{name: getattr(contents, name) for name in ModelFacts.model_fields})
        return cls(facts, SavedRecipe.from_json(contents.recipe), stored_model_from(contents.kind, arrays))


def _read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unpack no more than the size that the archive declares, which was checked."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)


def _check_sizes(sizes: Mapping[str, int]) -> None:
    if sum(sizes.values()) > _MOST_BYTES or sizes.get(_CONTENTS, 0) > _MOST_JSON_BYTES:
        raise Refusal.of(
            "model_too_large",
            "The model is over the limit of 1 GB, or of 128 MB for its steps and categories. "
            "Train a smaller model, or use fewer columns.",
        )
