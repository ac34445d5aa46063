"""Registers the built-in resamplers, which add rows to classes or remove rows from them."""

from balancer_gui.api import Resampler, hookimpl

from .border_smote import Adasyn, BorderlineSmote
from .cluster_centroids import ClusterCentroids
from .condensing import CondensedNn, OneSidedSelection
from .drop_duplicates import DropDuplicates
from .enn import Enn, NeighbourhoodCleaning
from .instance_hardness import InstanceHardness
from .kmeans_smote import KMeansSmote
from .near_miss import NearMiss
from .prowsyn import ProWSyn
from .random_sampling import RandomOver, RandomUnder, Rose
from .resize import Resize
from .smote import Smote
from .smote_then_clean import SmoteEnn, SmoteTomek
from .svm_smote import SvmSmote
from .tomek import Tomek


@hookimpl
def balancer_resamplers() -> list[type[Resampler]]:
    return [
        *(Smote, RandomOver, BorderlineSmote, Adasyn, Rose, SvmSmote, KMeansSmote, ProWSyn),
        *(RandomUnder, NearMiss, ClusterCentroids, InstanceHardness),
        *(Tomek, Enn, NeighbourhoodCleaning, CondensedNn, OneSidedSelection, DropDuplicates),
        *(SmoteTomek, SmoteEnn, Resize),
    ]
