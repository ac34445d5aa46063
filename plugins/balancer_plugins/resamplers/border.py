"""What the SMOTE variants that favour a class's border have in common."""

from balancer_gui.api import Context, Floats, Ints, Neighbours, Rows

from .smote import Smote


class BorderSmote(Smote):
    def share_of_other_classes(self, rows: Rows, members: Ints, k: int, context: Context) -> Floats:
        """For each member, the share of its `k` nearest rows that belong to other classes."""
        around = context.neighbours(rows, k, of=members, distance=self.distance)
        if around.k < k:
            context.warn(
                f"The table has {len(rows)} rows, so {around.k} neighbours judge the border, not {k}."
            )
        return (rows.labels[around.nearest] != rows.labels[members[0]]).mean(axis=1)

    def plain_smote_parents(self, rows: Rows, members: Ints, context: Context) -> tuple[Neighbours, Floats]:
        context.warn(
            f"Class '{rows.class_names[rows.labels[members[0]]]}' has no rows on a border with another "
            "class, so it grows by plain SMOTE."
        )
        return Smote.first_parents(self, rows, members, context)
