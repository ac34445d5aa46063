"""Defines NearMiss, which shrinks a large class by each row's distance from the smallest class."""

from typing import Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import Context, Distance, Ints, Refusal, Rows

from .base import NeighbourCount, Undersampler


class NearMiss(Undersampler):
    """Keeps the rows of the large classes that lie nearest the smallest class.

    Use it to focus a model on the hard cases; noise misleads it.
    """

    id = "near_miss"
    title = "NearMiss"
    rank = 2
    rarely_needed = True
    source = "Zhang and Mani, 2003"
    citations = (
        "Zhang, J., & Mani, I. (2003). kNN approach to unbalanced data distributions: A case study "
        "involving information extraction. Workshop on Learning from Imbalanced Datasets, ICML.",
    )

    version: Literal[1, 2, 3] = Field(
        default=1,
        title="Version",
        description="1 keeps the rows closest to their nearest rows of the smallest class; 2, those "
        "closest to its farthest rows. 3 shortlists the rows around each row of that class, and keeps the "
        "most distant.",
    )
    k: NeighbourCount = Field(
        default=3, description="How many rows of the smallest class a row's distance is averaged over."
    )
    shortlist: NeighbourCount = Field(
        default=3,
        title="Shortlist",
        description="In version 3, how many rows are shortlisted around each row of the smallest class.",
    )
    distance: Distance = "standardised"

    def idle_options(self) -> set[str]:
        return set() if self.version == 3 else {"shortlist"}

    def rows_to_keep(self, rows: Rows, label: int, count: int, context: Context) -> Ints:
        others = [other for other in np.flatnonzero(rows.counts).tolist() if other != label]
        if not others:
            raise Refusal.of(
                "one_class",
                "The target has only one class, so there is no other class to measure from. "
                "Choose another target, or use random undersampling.",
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
                    "Only {count:# row|# rows} of class {classes} made the shortlist. Lengthen the "
                    "shortlist to keep more.",
                    classes=[rows.class_names[label]],
                    count=len(members),
                    merged="In {classes:# class|# classes} too few rows made the shortlist: {classes}. "
                    "Lengthen the shortlist to keep more.",
                )
        found = context.neighbours(
            rows, self.k, of=members, among=small, distance=self.distance, farthest=self.version == 2
        )
        if found.k < self.k:
            context.note(
                "k_lowered_for_smallest_class",
                "Class {classes} has {size:# row|# rows}, so k was lowered from {k} to {lowered}.",
                classes=[rows.class_names[smallest]],
                size=len(small),
                k=self.k,
                lowered=found.k,
                merged="{classes:# class has|# classes have} too few rows for k = {k}, so it was lowered: "
                "{classes}.",
            )
        totals = found.distances.sum(axis=1)
        return members[np.argsort(-totals if self.version == 3 else totals, kind="stable")[:count]]
