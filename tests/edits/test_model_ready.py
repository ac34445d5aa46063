"""One action leaves only numbers and no gaps, in training, test and applied files alike."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier

from balancer_gui.edits.model_ready import model_ready, obstacles
from tests.members import STEPS, members
from tests.support import built_ins, exported, real_table, run, step

FRAME = members()
REAL = ["bank_additional.csv", "ecoli.csv", "mammography.csv", "oil_spill.csv", "phoneme.csv", "pima.csv"]
REAL += ["sick.arff", "telco_churn.csv"]


def ready(frame, *steps):
    recipe = model_ready(run(frame, *steps, target="left"), built_ins())
    return run(frame, *recipe.steps, target="left", columns=recipe.columns)


def is_ready(table):
    return all(map(pd.api.types.is_numeric_dtype, table.dtypes)) and np.isfinite(table.to_numpy(float)).all()


@pytest.mark.parametrize(
    "steps",
    [
        (),
        *((one, step("smote")) for one in STEPS.values()),
        (step("compute", name="less", formula="[age] - 30"), step("log_mean_variance")),
        (step("smote"), step("compute", name="less", formula="[age] - 30")),
        (step("min_max", ("card",)), step("random_under")),
    ],
    ids=lambda steps: "+".join(one.method for one in steps),
)
def test_it_leaves_only_numbers_and_a_second_time_adds_nothing(steps):
    result = ready(FRAME, *steps)
    assert is_ready(exported(result, provenance=False))
    assert not obstacles(result)
    assert model_ready(result, built_ins()) == result.recipe.but(model_ready=True)


def test_each_step_goes_where_it_belongs():
    frame = FRAME.assign(left=FRAME["left"].mask(FRAME.index < 5), nothing=np.nan)
    result = ready(frame, step("clip"), step("smote"), step("min_max"))
    assert [(one.method, one.columns) for one in result.recipe.steps] == [
        ("drop_gaps", ("left",)),
        ("drop_columns", ("id", "joined", "nothing")),
        ("clip", None),
        ("fill_missing", None),
        ("fill_categories", None),
        ("one_hot", None),
        ("smote", None),
        ("min_max", None),
        ("ordinal", ("left",)),
    ]
    assert result.recipe.steps[-1].options["order"] == ["stays", "gone"]


def test_infinities_and_true_and_false_do_not_get_through():
    frame = FRAME.assign(
        spent=FRAME["spent"].fillna(np.inf), card=FRAME["card"] > 0, left=FRAME["left"] == "stays"
    )
    table = exported(ready(frame), provenance=False)
    assert is_ready(table)
    assert table["left"].tolist() == frame["left"].tolist()


def test_next_months_file_gets_the_same_columns(balancer, tmp_path):
    source, train, test, recipe, later, out = (
        tmp_path / name for name in ("in.csv", "a.csv", "b.csv", "r.json", "next.csv", "out.csv")
    )
    FRAME.dropna().to_csv(source, index=False)
    held_out = ["--test-share", "0.2", "--test-output", test, "--save-recipe", recipe]
    balancer("run", source, "-o", train, "--target", "left", "--step", "smote", "--model-ready", *held_out)
    other = members(1).assign(card=np.nan).replace("Van", "Rize").drop(columns="id")
    other[other.columns[::-1]].to_csv(later, index=False)
    balancer("apply", recipe, later, "-o", out)
    tables = [pd.read_csv(path) for path in (train, test, out)]
    assert list(tables[0]) == list(tables[1]) == list(tables[2])
    assert all(map(is_ready, tables))


def test_shuffling_mixes_only_the_training_rows_and_goes_by_the_seed(balancer, tmp_path):
    def written(*flags):
        held_out = ["--test-share", "0.2", "--test-output", tmp_path / "test.csv", "--provenance"]
        balancer("run", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--step", "smote", *held_out, *flags)
        return pd.read_csv(tmp_path / "out.csv"), pd.read_csv(tmp_path / "test.csv")

    FRAME.to_csv(tmp_path / "in.csv", index=False)
    (plain, plain_test), (mixed, mixed_test) = written(), written("--shuffle")
    assert set(mixed["_origin"][:20]) == {"real", "synthetic"}
    pd.testing.assert_frame_equal(mixed.sort_values("_row").reset_index(drop=True), plain)
    pd.testing.assert_frame_equal(mixed_test, plain_test)
    pd.testing.assert_frame_equal(written("--shuffle")[0], mixed)
    assert written("--shuffle", "--seed", "1")[0]["_row"].tolist() != mixed["_row"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL)
def test_a_real_table_trains_a_model_as_it_is(name, balancer, tmp_path):
    files = ["-o", tmp_path / "a.csv", "--test-output", tmp_path / "b.csv", "--test-share", "0.25"]
    balancer("run", real_table(name), *files, "--step", "smote", "--model-ready", "--shuffle")
    train, test = pd.read_csv(tmp_path / "a.csv"), pd.read_csv(tmp_path / "b.csv")
    classes, truth = train.pop(train.columns[-1]), test.pop(test.columns[-1])
    RidgeClassifier(solver="svd").fit(train, classes).predict(test)  # It takes no text and no gap.
    said = RandomForestClassifier(10, random_state=0).fit(train, classes).predict(test)
    assert (said == truth).groupby(truth).mean().mean() > 0.55


@pytest.mark.parametrize("encoder", ["one_hot", "ordinal"])
def test_a_gap_in_an_encoded_column_gets_a_real_label(encoder):
    frame = pd.DataFrame({"town": [*"aaabcdef", None, None], "left": list("xy") * 5})
    table = exported(ready(frame, step(encoder, ("town",))), provenance=False).drop(columns="left")
    assert table.iloc[-1].tolist() == table.iloc[0].tolist()
