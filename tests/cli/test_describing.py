import json

import pandas as pd
import pytest

from tests.prediction.customers import customers


@pytest.fixture
def table(tmp_path):
    customers().rename(columns={"age": "=1+1"}).to_csv(tmp_path / "in.csv", index=False)
    return tmp_path / "in.csv"


def test_json_has_every_figure_in_full(balancer, table):
    found = json.loads(balancer("describe", table, "--step", "smote", "--json").out)
    frame = pd.read_csv(table)
    tenure = {
        (one["moment"], one["origin"], one["class"]): one
        for one in found["numbers"]
        if one["column"] == "tenure"
    }
    assert tenure["before", "real", None]["sd"] == pytest.approx(frame["tenure"].std(), rel=1e-12)
    assert (
        tenure["after", "synthetic", "Yes"]["n"]
        == (frame["churn"] == "No").sum() - (frame["churn"] == "Yes").sum()
    )
    monthly = next(one for one in found["categories"] if (one["category"], one["class"]) == ("monthly", None))
    assert monthly["percent"] == pytest.approx(100 * (frame["contract"] == "monthly").mean())


def test_the_text_and_the_file_have_the_same_figures_and_names_stay_text(balancer, table, tmp_path):
    median = pd.read_csv(table)["=1+1"].median()
    assert f"{median:.2f}" in balancer("describe", table).out
    balancer("describe", table, "-o", tmp_path / "out.xlsx")
    written = pd.read_excel(tmp_path / "out.xlsx", engine="calamine")
    assert written[(written["column"] == "=1+1") & written["class"].isna()]["median"].item() == pytest.approx(
        median
    )


def test_the_table_is_never_written_over(balancer, table):
    before = table.read_bytes()
    balancer("describe", table, "-o", table, status=1)
    assert table.read_bytes() == before
