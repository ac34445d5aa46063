"""Provides the tables that many tests work on, and short ways to run steps on them."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from balancer_gui.engine.dataframes.conversion import table_files
from balancer_gui.engine.job import Job
from balancer_gui.engine.output.export import Extras, training_output
from balancer_gui.engine.plugins.discovery import discover
from balancer_gui.engine.recipes.spec import RecipeSpec, Step
from balancer_gui.evaluation.evaluate import EvaluationSettings, evaluate
from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.tables.reading import read_file
from balancer_gui.tables.reading.parquet_reader import sheet_from_arrow
from balancer_gui.tables.sheet import Source

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
DEFAULTS = DATA / "defaults"
FAULTS = DATA / "faults"
EXAMPLES = ROOT / "resources" / "balancer_resources" / "examples"
TWO_CLASSES = EXAMPLES / "two-classes.csv"
GYM = EXAMPLES / "gym-members-invented.csv"
REAL_TABLES = ROOT.parent / "shared" / "data" / "real"


def real_table(name):
    """Return a public table, or skip the test. Their licences keep these tables out of the project."""
    path = REAL_TABLES / name
    if not path.exists():
        pytest.skip(f"{name} is not here")
    return path


@cache
def built_ins():
    return discover(built_ins_only=True)


def step(method, columns=None, **options):
    return Step(method=method, options=options, columns=columns)


def sheet_of(table, recipe=None):
    if isinstance(table, pd.DataFrame):
        return sheet_from_arrow(pa.Table.from_pandas(table, preserve_index=False), Source("frame"))
    return read_file(table, (recipe or RecipeSpec()).reading, formats=built_ins().formats)


def run(table, *steps, catalogue=None, others=None, **settings):
    """Run these steps on a DataFrame or a file. `others` are other tables, and `settings` the recipe's."""
    recipe = RecipeSpec(steps=steps, **settings)
    return Job(sheet_of(table, recipe), catalogue or built_ins()).run(recipe, tables=table_files(others))


def evaluated(result, repeats=1, **settings):
    """The folds are drawn once unless a test is about that, which is five times as quick."""
    return evaluate(result, built_ins(), EvaluationSettings(repeats=repeats, **settings))


def answer(result, **settings):
    """Return what `evaluate --json` prints, with the candidates by name."""
    found = as_json(evaluated(result, **settings))
    return found | {candidate["name"]: candidate for candidate in found["candidates"]}


def exported(result, provenance=True):
    return training_output(result, Extras(provenance), []).table.to_pandas()


def counts(result):
    return dict(zip(result.last.class_names, result.last.counts.tolist(), strict=True))


def told(result):
    return "\n".join(note.text for note in result.notes)


def blobs(sizes, columns=2, seed=0, apart=1.5):
    """Return overlapping classes 'a', 'b', ... of these sizes, in shuffled order, with no ties."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    numbers = rng.normal(size=(len(labels), columns)) + apart * labels[:, None] / np.sqrt(columns)
    frame = pd.DataFrame(numbers, columns=[f"x{j}" for j in range(columns)])
    return frame.assign(label=np.array(list("abcdefghijklmnop"))[labels])
