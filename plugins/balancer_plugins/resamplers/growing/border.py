"""What the SMOTE variants that favour a class's border have in common."""

from balancer_gui.api import Context, Floats, Ints, Neighbours, Rows

from .smote import Smote


class BorderSmote(Smote):
    rarely_needed = True

    def share_of_other_classes(self, rows: Rows, members: Ints, k: int, context: Context) -> Floats:
        """For each member, the share of its `k` nearest rows that belong to other classes."""
        around = context.neighbours(rows, k, of=members, distance=self.distance)
        if around.k < k:
            context.note(
                "border_neighbours_lowered",
                "The table has {size} rows, so {lowered:# neighbour judges|# neighbours judge} the "
                "border, not {k}.",
                size=len(rows),
                lowered=around.k,
                k=k,
            )
        return (rows.labels[around.nearest] != rows.labels[members[0]]).mean(axis=1)

    def plain_smote_parents(self, rows: Rows, members: Ints, context: Context) -> tuple[Neighbours, Floats]:
        self.note_no_border(rows, members, context)
        return Smote.first_parents(self, rows, members, context)

    def note_no_border(self, rows: Rows, members: Ints, context: Context) -> None:
        context.note(
            "no_border_rows",
            "Class {classes} has no rows on a border with another class, so it grows by plain SMOTE.",
            classes=[rows.class_names[rows.labels[members[0]]]],
            merged="{classes:# class has|# classes have} no rows on a border with another class, so "
            "plain SMOTE grows them: {classes}.",
        )
