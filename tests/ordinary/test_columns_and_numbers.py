"""Names, roles, numbers and formulas."""

import re
import unicodedata
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from tests.ordinary.files import frame, write_lines, write_workbook

OWED = ("--step", "compute", "name=owed", "formula=[billed]-[paid]-[fee]")
REFUSED_BY_MODELS = re.compile(r"""[\[\]{}<,:"]""")


def test_each_label_has_a_flag_whose_name_models_accept(exported):
    out = exported("flag-names.csv --model-ready")
    source = pd.read_csv("flag-names.csv")
    assert not any(map(REFUSED_BY_MODELS.search, out))
    assert len(out.columns) == source.iloc[:, :3].nunique().sum() + 2
    assert out["age_band_under_18"].tolist() == (source["age_band"] == "<18").tolist()


def test_labels_that_differ_only_in_such_signs_keep_their_own_flags(exported, command):
    labels = ["{a}", "[a]", "a", "b c", "b_c"]
    frame(**{"tür: ana": labels, "kütle [kg]": [1.5, 2.5], "var, mı": [0, 1, 1]}).to_csv("t.csv", index=False)
    out = exported("t.csv --model-ready")
    assert not any(map(REFUSED_BY_MODELS.search, out))
    assert len({name.replace(" ", "_") for name in out}) == 9
    assert (out.iloc[:, :5].sum() == 8).all()
    command("run t.csv -o out.csv --step one_hot --save-recipe r.json")
    command("apply r.json out.csv --inverse -o back.csv")
    assert pd.read_csv("back.csv").equals(pd.read_csv("t.csv"))


def test_a_few_codes_under_an_ids_name_are_a_category(inspected):
    found = inspected("id-named-category.csv")
    assert [found["kinds"][name] for name in ("branch_id", "ward_no")] == ["category", "category"]
    assert list(found["roles"].values())[:3] == ["carried", "feature", "feature"]
    frame(şube_kodu=[3, 4, 7], StoreID=["S1", "S2", "S3"], room_number=[1, 2, 3], votes_no=[2, 5, 9]).to_csv(
        "t.csv", index=False
    )
    found = inspected("t.csv")
    assert list(found["kinds"].values())[:2] == ["category", "category"]
    assert list(found["roles"].values())[:3] == ["feature"] * 3
    assert found["kinds"]["votes_no"] == "integer"
    assert "--kind room_number=category" in " ".join(found["notes"])


def test_an_old_index_is_no_feature(exported, inspected):
    assert list(exported("junk-kept.csv --model-ready")) == ["spent", "visits", "churn"]
    stacked = [*range(0, 40, 2), *range(20)]
    columns = {"Unnamed: 0.1": [5, 3, 3, 90], "level_0": stacked, "index": stacked, "X": [3, 9, 4, 7, 1]}
    frame(**columns).to_parquet("t.parquet")
    assert list(inspected("t.parquet")["roles"].values())[:4] == ["carried"] * 3 + ["feature"]


@pytest.mark.parametrize(
    ("names", "target"),
    [
        (["age", "default", "married"], "default"),
        (["terk", "yaş", "sınıf"], "terk"),
        (["urban", "loan_default", "gender"], "loan_default"),
        (["urban", "previous_default", "late"], "late"),
        (["urban", "died", "class", "alone"], "died"),
        (["urban", "subscribed", "clicked"], "clicked"),
        (["is_fraud", "label", "online"], "is_fraud"),
        (["default", "housing", "y"], "y"),
        (["age", "default", "deposit"], "deposit"),
        (["urban", "marital_status", "heart_disease", "stroke"], "stroke"),
    ],
)
def test_an_outcome_is_the_target(inspected, names, target):
    assert inspected("target-guess.csv")["roles"]["survived"] == "target"
    table = pd.DataFrame(
        {name: np.where(np.arange(40) % step, "no", "yes") for step, name in enumerate(names, 2)}
    )
    table.insert(1, "x", np.arange(40) * 1.5)
    table.to_csv("t.csv", index=False)
    assert inspected("t.csv")["roles"][target] == "target"


@pytest.mark.parametrize("ending", ["xlsx", "sav", "dta"])
def test_trailing_zeros_of_a_decimal_are_no_digits(command, exported, ending):
    assert "as text" not in command(f"run decimals.parquet -o out.{ending}").err
    command(f"run out.{ending} -o back.parquet")
    prices = pq.read_table("decimals.parquet")["price"].to_pylist()
    assert pq.read_table("back.parquet")["price"].to_pylist() == list(map(float, prices))
    cells = {
        "short": [Decimal("1200.5"), Decimal(0), Decimal("1e-9")],
        "long": [Decimal("1234567890.1234567")] * 3,
    }
    pq.write_table(pa.table(cells).cast(pa.schema(dict.fromkeys(cells, pa.decimal128(38, 20)))), "t.parquet")
    assert "'long' is written as text" in command(f"run t.parquet -o out.{ending}").err
    assert exported(f"out.{ending}")["short"].tolist() == [1200.5, 0, 1e-9]


def test_a_settled_bill_comes_to_zero(exported):
    source = pd.read_csv("money-residue.csv", dtype=str).iloc[:, :3].map(Decimal)
    out = exported("money-residue.csv", *OWED, "--step", "compute", "name=owes", "formula=[owed]>0")
    exact = source["billed"] - source["paid"] - source["fee"]
    assert (out["owed"].tolist(), out["owes"].tolist()) == (list(map(float, exact)), (exact > 0).tolist())


@pytest.mark.parametrize("size", [10**3, 10**7, 10**11, 10**14])
def test_sums_of_money_are_exact_to_the_cent(exported, size):
    rng = np.random.default_rng(size)
    paid = rng.integers(size, size=500)
    fee = rng.integers(1000, size=500)
    owed = rng.integers(2, size=500)
    cents = pd.DataFrame({"billed": paid + fee + owed, "paid": paid, "fee": fee})
    (cents / 100).to_parquet("t.parquet")
    assert exported("t.parquet", *OWED)["owed"].tolist() == (owed / 100).tolist()


def test_small_and_precise_numbers_are_not_rounded_away(exported):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)) * 1e-12, columns=["a", "b"])
    table.to_parquet("t.parquet")
    out = exported("t.parquet --step compute name=d formula=[a]-[b]")
    assert out["d"].equals(table["a"] - table["b"])


def test_sum_average_and_int(exported):
    def computed(name, formula):
        return (
            exported(name, "--step", "compute", "name=new", f"formula={formula}")["new"].fillna(99).tolist()
        )

    source = pd.read_csv("sum-across.csv")
    assert computed("sum-across.csv", "SUM([q1],[q2],[q3])") == source.iloc[:, :3].sum(axis=1).tolist()
    assert computed("sum-across.csv", "AVERAGE([q1],[q2],[q3])") == source.iloc[:, :3].mean(axis=1).tolist()
    assert computed("sum-across.csv", "INT([change])") == np.floor(source["change"]).tolist()
    write_lines("t.csv", "a;b;k", "4,35;2;x", ";3;y", ";;x", "-2,3;;y")
    assert computed("t.csv", "sum([a],[b],1=1)") == [7.35, 4, 1, -1.3]
    assert computed("t.csv", "SUM([a],[b])") == [6.35, 3, 99, -2.3]
    assert computed("t.csv", "AVERAGE([a],[b])") == [3.175, 3, 99, -2.3]
    assert computed("t.csv", "INT([a]*100)") == [435, 99, 99, -230]


def test_codes_that_look_like_exponents_stay_text(command):
    command("run part-codes.csv -o out.csv")
    assert Path("out.csv").read_text("utf-8") == Path("part-codes.csv").read_text("utf-8")
    command("run part-codes.csv -o out.csv --model-ready --save-recipe r.json")
    write_lines("one.csv", "part,x,y", "1E5,0,a")
    command("apply r.json one.csv -o applied.csv")
    assert pd.read_csv("applied.csv").equals(pd.read_csv("out.csv")[:1])
    frame(raf=["100", "250", "1e2", "731"]).to_csv("t.csv", index=False)
    assert "'100' and '1e2' are read as the same number" in command("run t.csv -o out.csv", status=1).err


def test_two_spellings_of_a_number_are_asked_about_wherever_they_stand(command, exported, monkeypatch):
    assert "'1.1' and '1.10'" in command("run version-codes.csv -o out.csv", status=1).err
    command("run version-codes.csv -o out.csv --kind ver=category")
    assert Path("out.csv").read_text("utf-8") == Path("version-codes.csv").read_text("utf-8")
    monkeypatch.setattr("balancer_gui.tables.reading.delimited.csv_fast_path.END_BYTES", 500)
    rows = [f"{at % 7},{at % 9 + 1};-{at},12345" for at in range(1000)]
    write_lines("t.csv", "madde;x", *rows[:500], "2,30;-1,5", *rows[500:])
    assert "'2,3' and '2,30'" in command("run t.csv -o out.csv", status=1).err
    assert exported("t.csv --allow spellings_joined")["madde"][500] == 2.3


def test_amounts_that_are_spelled_freely_need_no_question(exported):
    frame(a=["48", "48.0", "2.5"], b=["-1.5", "2.5", "2.50"]).to_csv("t.csv", index=False)
    assert exported("t.csv").loc[2, ["a", "b"]].tolist() == [2.5, 2.5]


def test_a_number_among_percentages_is_asked_about(command, exported):
    assert "'7' in row 3" in command("run percent-mixed.csv -o out.csv", status=1).err
    assert exported("percent-mixed.csv --percent rate=yes")["rate"][:3].tolist() == [0.05, 0.07, 0.12]
    assert exported("percent-mixed.csv --allow percent_signs_mixed")["rate"][1] == 7
    rows = [["oran", "k"], ["%5,5", "a"], [0, "b"], [0.07, "a"], ["%12", "b"]]
    assert exported(write_workbook("t.xlsx", rows))["oran"].tolist() == [0.055, 0, 0.07, 0.12]
    write_workbook("t.xlsx", [*rows, [40, "a"]])
    assert "'40' in row 6" in command("run t.xlsx -o out.csv", status=1).err


def test_stata_counts_the_letters_of_names_and_labels(command):
    names = list(pd.read_csv("stata-long-names.csv"))
    command("run stata-long-names.csv -o out.dta")
    about = pyreadstat.read_dta("out.dta")[1]
    assert (about.column_names[0], about.column_labels[1]) == (names[0], names[1])
    frame(**{"ж" * 32: [1.5], "ж" * 33: [2.5], "年 " * 50: [3.5]}).to_csv("t.csv", index=False)
    command("run t.csv -o out.dta")
    about = pyreadstat.read_dta("out.dta")[1]
    assert (about.column_names[:2], about.column_labels[2]) == (
        ["ж" * 32, "ж" * 30 + "_2"],
        "年 " * 39 + "年",
    )


def test_flags_are_the_same_however_accents_are_stored(exported):
    for form in ("NFC", "NFD"):
        frame(il=[unicodedata.normalize(form, town) for town in ("Çorum", "Muş", "İzmir")]).to_csv(
            "t.csv", index=False
        )
        assert list(exported("t.csv --model-ready"))[:3] == ["il_Muş", "il_Çorum", "il_İzmir"]
