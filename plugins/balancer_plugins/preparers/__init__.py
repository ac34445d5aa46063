"""Registers the built-in preparers, which choose, make, fill and encode columns, or remove rows."""

from balancer_gui.api import Preparer, hookimpl

from .combining.history import History
from .combining.join import Join
from .combining.summarise import Summarise
from .compute import Compute, MakeTarget
from .drop_and_rename import DropColumns, Rename
from .fill_categories import FillCategories
from .fill_predicted import FillPredicted
from .label_rates import FrequencyEncode, TargetEncode
from .mark_missing import MarkMissing
from .one_hot import OneHot
from .pca import Pca
from .recode import Ordinal, Recode
from .remove_rows import DropGaps, DropOutliers, RemoveRows
from .rounding import Round
from .select_features import SelectFeatures


@hookimpl
def balancer_preparers() -> list[type[Preparer]]:
    return [
        *(DropColumns, Rename),
        *(RemoveRows, DropGaps, DropOutliers),
        *(Join, Summarise, History),
        *(Compute, MakeTarget, Recode, Round),
        *(FillCategories, FillPredicted, MarkMissing),
        *(OneHot, Ordinal, TargetEncode, FrequencyEncode),
        *(SelectFeatures, Pca),
    ]
