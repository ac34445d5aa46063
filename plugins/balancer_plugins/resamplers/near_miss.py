"""Defines NearMiss, which shrinks a large class by each row's distance from the smallest class."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import ChoiceTitles, Context, Distance, Ints, Refusal, Rows

from .base import NeighbourCount, Undersampler


class NearMiss(Undersampler):
    """Keeps majority rows near the minority class.

    Use it to train a model on the difficult cases. It is sensitive to noise.
    """

    id = "near_miss"
    title = "NearMiss"
    also_called = ("near miss undersampling",)
    rank = 2
    main_options = ("amount", "version")
    rarely_needed = True
    source = "Zhang and Mani, 2003"
    citations = (
        "Zhang, J., & Mani, I. (2003). kNN approach to unbalanced data distributions: A case study "
        "involving information extraction. Workshop on Learning from Imbalanced Datasets, ICML.",
    )

    version: Annotated[
        Literal[1, 2, 3],
        ChoiceTitles({1: "NearMiss-1", 2: "NearMiss-2", 3: "NearMiss-3"}),
    ] = Field(
        default=1,
        title="Version",
        description="NearMiss-1 keeps the rows closest to their nearest minority rows, and NearMiss-2 those "
        "closest to their farthest minority rows. NearMiss-3 makes a shortlist around each minority row, "
        "then keeps the most distant rows on it.",
    )
    k: NeighbourCount = Field(
        default=3, description="A row's distance is its mean distance to this many minority rows."
    )
    shortlist: NeighbourCount = Field(
        default=3,
        title="Shortlist size",
        description="NearMiss-3 puts this many neighbours of each minority row on the shortlist.",
    )
    distance: Distance = "standardised"

    def idle_options(self) -> set[str]:
        return set() if self.version == 3 else {"shortlist"}

    def rows_to_keep(self, rows: Rows, label: int, count: int, context: Context) -> Ints:
        others = [other for other in np.flatnonzero(rows.counts).tolist() if other != label]
        if not others:
            raise Refusal.of(
                "one_class",
                "The target has only one class, but NearMiss needs at least two. Choose another target, or "
                "use random undersampling.",
            )
        smallest = min(others, key=lambda other: rows.counts[other])
        members = rows.members(label)
        small = rows.members(smallest)
        if self.version == 3:
            part = context.part(0, 0.5)
            around = part.neighbours(rows, self.shortlist, of=small, among=members, distance=self.distance)
            members = np.unique(around.nearest)
            context = context.part(0.5, 1)
            if len(members) < count:
                context.note(
                    "short_shortlist",
                    "Only {count:# row|# rows} of class {classes} {count:is|are} on the shortlist. Increase "
                    "the shortlist size to keep more rows.",
                    classes=[rows.class_names[label]],
                    count=len(members),
                    merged="{classes:# class has|# classes have} too few rows on the shortlist: {classes}. "
                    "Increase the shortlist size to keep more rows.",
                )
        found = context.neighbours(
            rows, self.k, of=members, among=small, distance=self.distance, farthest=self.version == 2
        )
        if found.k < self.k:
            context.note(
                "k_lowered_for_smallest_class",
                "Class {classes} has only {size:# row|# rows}, so k was lowered from {k} to {lowered}.",
                classes=[rows.class_names[smallest]],
                size=len(small),
                k=self.k,
                lowered=found.k,
                merged="{classes:# class has|# classes have} too few rows for k = {k}, so k was lowered: "
                "{classes}.",
            )
        totals = found.distances.sum(axis=1)
        return members[np.argsort(-totals if self.version == 3 else totals, kind="stable")[:count]]
