"""What was done to a table, in words, as a worksheet to go beside it."""

import pyarrow as pa

from ... import __version__
from ...messages import counted, english, in_quotes
from ...numerics import arrow
from ...tables.writing import Output
from ..result import Result
from ..stages.stage import Stage


def steps_sheet(result: Result) -> Output:
    source, target, test = result.source, result.last.target, result.first.test
    sheet = f", sheet {in_quotes(source.sheet)}" if source.sheet and len(source.sheets) > 1 else ""
    done = [(one.after, english(one.sentence)) if one.step else None for one in result.outcomes]
    if len(test):
        done.insert(result.head, (result.first, f"Hold out {counted(len(test), 'row')} for testing"))
    steps: list[tuple[Stage, str]] = [
        (result.opened, f"Open {in_quotes(source.name)}{sheet}"),
        *filter(None, done),
    ]
    closing = [f"The target is {in_quotes(target.name)}."] if target else []
    closing.append(f"Made by Balancer {__version__}, with the seed {result.recipe.seed}.")
    gaps = [None] * len(closing)
    table = pa.table(
        {
            "Step": [*range(1, len(steps) + 1), *gaps],
            "Rows": [*(len(stage) for stage, _ in steps), *gaps],
            "Columns": [*(len(stage.columns) for stage, _ in steps), *gaps],
            "What was done": pa.array([*(words for _, words in steps), *closing], arrow.TEXT),
        }
    )
    return Output(
        table, {**dict.fromkeys(table.column_names[:3], "integer"), "What was done": "text"}, sheet="Steps"
    )
