"""The built-in resamplers."""

from balancer_gui.api import Resampler, hookimpl

from .cleaning.condensing import CondensedNn, OneSidedSelection
from .cleaning.drop_duplicates import DropDuplicates
from .cleaning.enn import Enn
from .cleaning.neighbourhood_cleaning import NeighbourhoodCleaning
from .cleaning.tomek import Tomek
from .combined.resize import Resize
from .combined.smote_then_clean import SmoteEnn, SmoteTomek
from .growing.adasyn import Adasyn
from .growing.borderline_smote import BorderlineSmote
from .growing.kmeans_smote import KMeansSmote
from .growing.prowsyn import ProWSyn
from .growing.random_over import RandomOver, Rose
from .growing.smote import Smote
from .growing.svm_smote import SvmSmote
from .shrinking.cluster_centroids import ClusterCentroids
from .shrinking.instance_hardness import InstanceHardness
from .shrinking.near_miss import NearMiss
from .shrinking.random_under import RandomUnder


@hookimpl
def balancer_resamplers() -> list[type[Resampler]]:
    return [
        *(Smote, RandomOver, BorderlineSmote, Adasyn, Rose, SvmSmote, KMeansSmote, ProWSyn),
        *(RandomUnder, NearMiss, ClusterCentroids, InstanceHardness),
        *(Tomek, Enn, NeighbourhoodCleaning, CondensedNn, OneSidedSelection, DropDuplicates),
        *(SmoteTomek, SmoteEnn, Resize),
    ]
