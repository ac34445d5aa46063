from balancer_gui.api import Context, Ints, Rows

from ... import references
from .shrinker import Shrinker


class RandomUnder(Shrinker):
    """Removes rows of the large classes at random. Use it when you have rows to spare; it invents nothing."""

    id = "random_under"
    title = "Random undersampling"
    also_called = ("undersample", "downsample")
    rank = 1
    source = "Batista, Prati and Monard, 2004"
    citations = (references.BATISTA,)
    needs_features = False

    def kept(self, rows: Rows, label: int, count: int, context: Context) -> Ints:
        return context.rng.choice(rows.members(label), count, replace=False)
