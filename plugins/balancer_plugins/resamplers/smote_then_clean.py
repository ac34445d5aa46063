"""Runs SMOTE, and then cleans real and synthetic rows alike by Tomek links or edited nearest neighbours."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import Change, Context, Purpose, Rows

from .. import references
from .cleaner import Classes, Cleaner, Voters
from .enn import Agreement, Enn
from .smote import Smote
from .tomek import Tomek


class SmoteThenClean(Smote):
    purpose = Purpose.GROW_AND_CLEAN

    classes: Classes = "all"

    @abstractmethod
    def cleaner(self) -> Cleaner: ...

    def resample(self, rows: Rows, context: Context) -> Change:
        grown = super().resample(rows, context.part(0, 0.2))
        if np.count_nonzero(rows.counts) < 2:
            context.note(
                "no_border_to_clean",
                "No rows were removed after SMOTE, because the target has only one class.",
            )
            return grown
        dropped = self.cleaner().rows_to_remove(rows.extended(grown.added), context.part(0.2, 1))
        return replace(grown, dropped=dropped)


class SmoteTomek(SmoteThenClean):
    """Runs SMOTE, then cleans the class border.

    Use it when the classes overlap a little. It removes pairs of nearest neighbours that belong to different
    classes.
    """

    id = "smote_tomek"
    title = "SMOTE + Tomek links"
    also_called = ("SMOTETomek", "hybrid sampling")
    rank = 1
    source = "Batista, Bazzan and Monard, 2003"
    citations = (
        *Smote.citations,
        "Batista, G. E. A. P. A., Bazzan, A. L. C., & Monard, M. C. (2003). Balancing training data for "
        "automated annotation of keywords: A case study. Brazilian Workshop on Bioinformatics, 10–18.",
    )

    def cleaner(self) -> Cleaner:
        return Tomek(classes=self.classes, distance=self.distance)


class SmoteEnn(SmoteThenClean):
    """Runs SMOTE, then removes overlapping rows.

    Use it when the classes overlap a lot. It removes rows whose neighbours belong to other classes.
    """

    id = "smote_enn"
    title = "SMOTE + ENN"
    also_called = ("SMOTEENN", "hybrid sampling")
    rank = 2
    source = "Batista, Prati and Monard, 2004"
    citations = (*Smote.citations, references.BATISTA)

    enn_k: Annotated[Voters, Field(title="Neighbours for ENN")] = 3
    agree: Agreement = "all"

    def cleaner(self) -> Cleaner:
        return Enn(k=self.enn_k, agree=self.agree, classes=self.classes, distance=self.distance)
