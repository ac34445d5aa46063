"""The built-in resamplers."""

from balancer_gui.api import Resampler, hookimpl

from .adasyn import Adasyn
from .borderline_smote import BorderlineSmote
from .drop_duplicates import DropDuplicates
from .enn import Enn
from .near_miss import NearMiss
from .neighbourhood_cleaning import NeighbourhoodCleaning
from .random_over import RandomOver
from .random_under import RandomUnder
from .smote import Smote
from .smote_then_clean import SmoteEnn, SmoteTomek
from .tomek import Tomek


@hookimpl
def balancer_resamplers() -> list[type[Resampler]]:
    return [
        *(Smote, RandomOver, BorderlineSmote, Adasyn),
        *(RandomUnder, NearMiss),
        *(Tomek, Enn, NeighbourhoodCleaning, DropDuplicates),
        *(SmoteTomek, SmoteEnn),
    ]
