"""Exports Balancer's plugin interface: all that a plugin may import. Its submodules are internal."""

from ..batches.batch import Batch, Column
from ..messages import Message, Refusal, ShortList, Text, counted, listed, quoted
from ..numerics.arrays import Floats, Ints
from ..numerics.cell_text import most_digits
from ..numerics.neighbours import Neighbours
from ..numerics.parallel import in_parallel, one_blas_thread
from ..numerics.statistics import mean_and_sd
from .amounts import Amount, Sizes
from .choice_titles import ChoiceTitles
from .column_names import plain_names
from .context import Context, Distance
from .file_format import ColumnMetadata, FileFormat, LabelledTable, SheetInfo
from .fitted_estimator import FittedEstimator
from .formula import Formula
from .hooks import hookimpl
from .method import Purpose, Slider, State
from .model import Model
from .normaliser import ColumnNormaliser, GroupColumn, Normaliser
from .option_types import Blank, ColumnName, Condition, Label, OtherColumnName, TableName
from .preparer import Edit, NewColumn, Preparer
from .question import Answer, Question
from .resampler import Change, Resampler, grow_classes, interpolate, share_out
from .rows import NewRows, Rows
from .scratch_folders import scratch_folder
from .stored_model import StoredModel
from .stored_model.converters import (
    store_additive,
    store_boosting,
    store_forest,
    store_linear,
    store_naive_bayes,
    store_network,
)
from .testing import check_method

__all__ = [
    "Amount",
    "Answer",
    "Batch",
    "Blank",
    "Change",
    "ChoiceTitles",
    "Column",
    "ColumnMetadata",
    "ColumnName",
    "ColumnNormaliser",
    "Condition",
    "Context",
    "Distance",
    "Edit",
    "FileFormat",
    "FittedEstimator",
    "Floats",
    "Formula",
    "GroupColumn",
    "Ints",
    "Label",
    "LabelledTable",
    "Message",
    "Model",
    "Neighbours",
    "NewColumn",
    "NewRows",
    "Normaliser",
    "OtherColumnName",
    "Preparer",
    "Purpose",
    "Question",
    "Refusal",
    "Resampler",
    "Rows",
    "SheetInfo",
    "ShortList",
    "Sizes",
    "Slider",
    "State",
    "StoredModel",
    "TableName",
    "Text",
    "check_method",
    "counted",
    "grow_classes",
    "hookimpl",
    "in_parallel",
    "interpolate",
    "listed",
    "mean_and_sd",
    "most_digits",
    "one_blas_thread",
    "plain_names",
    "quoted",
    "scratch_folder",
    "share_out",
    "store_additive",
    "store_boosting",
    "store_forest",
    "store_linear",
    "store_naive_bayes",
    "store_network",
]
