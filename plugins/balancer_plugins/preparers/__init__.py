"""The built-in preparers."""

from balancer_gui.api import Preparer, hookimpl

from .compute import Compute, MakeTarget
from .drop_columns import DropColumns
from .fill_categories import FillCategories
from .fill_predicted import FillPredicted
from .one_hot import OneHot
from .ordinal import Ordinal
from .pca import Pca
from .recode import Recode
from .remove_rows import DropGaps, DropOutliers, RemoveRows
from .rename import Rename
from .rounding import Round
from .select_features import SelectFeatures


@hookimpl
def balancer_preparers() -> list[type[Preparer]]:
    return [
        DropColumns,
        Rename,
        RemoveRows,
        DropGaps,
        Recode,
        Compute,
        MakeTarget,
        DropOutliers,
        FillCategories,
        FillPredicted,
        OneHot,
        Ordinal,
        SelectFeatures,
        Pca,
        Round,
    ]
