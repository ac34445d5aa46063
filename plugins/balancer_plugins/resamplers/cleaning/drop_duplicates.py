import numpy as np

from balancer_gui.api import Change, Context, Purpose, Resampler, Rows

from ... import references


class DropDuplicates(Resampler):
    """Keeps the first of each set of rows with the same features and class.

    Use it before balancing when rows were entered twice; carried columns, such as IDs, are not compared.
    """

    id = "drop_duplicates"
    title = "Drop duplicates"
    also_called = ("dedupe", "deduplicate", "unique rows")
    purpose = Purpose.PREPARE
    rank = 1
    source = "McKinney, 2010 (pandas' DataFrame.drop_duplicates)"
    citations = (references.PANDAS,)
    handles_categories = True
    handles_gaps = True

    def resample(self, rows: Rows, context: Context) -> Change:
        context.progress(0)
        repeats = np.flatnonzero(rows.first_equal() != np.arange(len(rows)))
        if not len(repeats):
            context.note("no_duplicates", "No two rows are equal, so none is removed.")
        return Change(dropped=repeats)
