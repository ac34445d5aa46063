"""Value labels, measurement levels, scales and tick boxes mean what their owners meant."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pyreadstat
import pytest

from balancer_gui import Recipe
from balancer_gui.batches.label_order import scale_order
from tests.ordinary.files import frame

LIKERT = ["Kesinlikle katılmıyorum", "Katılmıyorum", "Kararsızım", "Katılıyorum", "Kesinlikle katılıyorum"]
pytestmark = pytest.mark.slow  # Reading an SPSS or Stata file starts another process.


def computed(exported, name, formula):
    return exported(name, "--step", "compute", "name=new", f"formula={formula}")["new"]


def test_a_tick_is_1_and_a_blank_is_0(exported):
    source = pd.read_csv("tick-boxes.csv")
    out = exported("tick-boxes.csv --model-ready")
    assert out["uses_bus_x"].tolist() == source["uses_bus"].notna().tolist()
    assert [name for name in out if name.startswith("uses_bus")] == ["uses_bus_x"]
    assert out["complaint_late"].tolist() == (source["complaint"] == "late").tolist()
    assert out["complaint_(blank)"].sum() == 32


def test_ticks_may_be_numbers_or_words_and_be_in_most_rows(exported, command):
    table = frame(
        otobüs=[1, 1, None], tren=[3, None], vapur=["✓", "✓", "✓", None], şehir=["Van", "Muş", "Van", None]
    )
    table.to_parquet("t.parquet")
    out = exported("t.parquet --model-ready --save-recipe r.json")
    for flag, column in {"otobüs": "otobüs", "tren_3": "tren", "vapur_✓": "vapur"}.items():
        assert out[flag].tolist() == table[column].notna().tolist()
    assert out["şehir_Van"].sum() == 30  # A few missing labels are still filled with the commonest.
    table[:1].to_csv("one.csv", index=False)
    command("apply r.json one.csv -o applied.csv")
    assert pd.read_csv("applied.csv").equals(out[:1])


@pytest.mark.parametrize(("step", "name"), [("one_hot", "uses_bus_x"), ("ordinal", "uses_bus")])
def test_encoding_a_tick_box_needs_no_filling(exported, step, name):
    out = exported(f"tick-boxes.csv --step {step} column=uses_bus")
    assert out[name].tolist() == pd.read_csv("tick-boxes.csv")["uses_bus"].notna().tolist()


def test_synthetic_rows_are_not_all_ticked(exported):
    assert 0 < exported("tick-boxes.csv --step smote --model-ready")["uses_bus_x"][40:].mean() < 1


def test_a_formula_compares_a_number_with_the_code(exported):
    codes = pyreadstat.read_dta("code-in-formula.dta")[0]["shift"]
    for formula in ("IF([shift]<>3,1,0)", 'IF([shift]<>"night",1,0)', 'IF([shift]<>"3",1,0)'):
        assert computed(exported, "code-in-formula.dta", formula).tolist() == (codes != 3).tolist()


def test_labelled_answers_can_be_added_up_and_text_codes_compared(exported):
    table = frame(s1=[1, 2, 5, 4], s2=[5, 3, 1], cins=["K", "E"])
    labels = {
        "s1": dict(enumerate(LIKERT, 1)),
        "s2": dict(enumerate(LIKERT, 1)),
        "cins": {"K": "Kadın", "E": "Erkek"},
    }
    pyreadstat.write_sav(table, "t.sav", variable_value_labels=labels)
    out = computed(exported, "t.sav", 'IF([cins]="K",AVERAGE([s1],[s2]),[s1]>=4)')
    assert (
        out.tolist()
        == np.where(table["cins"] == "K", (table["s1"] + table["s2"]) / 2, table["s1"] >= 4).tolist()
    )


def test_a_scale_that_is_labelled_at_its_ends_is_numbers(exported):
    source = pyreadstat.read_sav("end-labelled-scale.sav")[0]
    out = exported("end-labelled-scale.sav --model-ready")
    assert (list(out), out["recommend"].tolist()) == (list(source), source["recommend"].tolist())


@pytest.mark.parametrize(
    ("cells", "labels", "kind"),
    [
        ([1, 2, 3, 4, 5], {1: "Hiç", 5: "Çok"}, "integer"),
        ([1, 2, 3], {1: "Gar nicht", 3: "Sehr"}, "integer"),
        ([2, 3, 4, 6], {1: "Left", 4: "Centre", 7: "Right"}, "integer"),
        ([-3, -1, 0, 2, 3], {-3: "Froid", 3: "Chaud"}, "integer"),
        ([1, 2, 3, 4], {1: "Worst", 2: "2", 3: "3", 4: "Best"}, "integer"),
        ([0, 1, 2, 8], {8: "Eight or more"}, "integer"),
        ([1, 2, 3, 4, 5], {1: "Does not apply at all", 3: "Not sure", 5: "Fully applies"}, "integer"),
        ([1, 2, 3, 4, 5], {1: "Unknown", 5: "Well known"}, "integer"),
        ([1, 2, 3], {1: "Male", 2: "Female"}, "category"),
        ([1, 5], {1: "Owner", 5: "Tenant"}, "category"),
        ([1, 2, 3, 5], {1: "North", 2: "South", 5: "East"}, "category"),
    ],
)
def test_partly_labelled_codes_in_stata(inspected, cells, labels, kind):
    pyreadstat.write_dta(frame(q=cells), "t.dta", variable_value_labels={"q": labels})
    found = inspected("t.dta")
    assert (found["kinds"]["q"], found["columns"][0]["missing"]) == (kind, 0)


def test_a_recipe_reads_a_few_later_rows_as_it_read_the_table(command):
    labels = {"q": {0: "Never", 10: "Always", 99: "Weiß nicht"}}
    pyreadstat.write_sav(frame(q=[*range(11), 99]), "t.sav", variable_value_labels=labels)
    command("run t.sav -o out.csv --step min_max column=q --save-recipe r.json")
    later = frame(3, q=[0, 10, 99])
    pyreadstat.write_sav(later, "later.sav", variable_value_labels=labels)
    later.to_csv("later.csv", index=False)
    for name in ("later.sav", "later.csv"):
        command(f"apply r.json {name} -o out.csv")
        assert pd.read_csv("out.csv")["q"].fillna(-1).tolist() == [0, 1, -1]


def test_non_answers_are_not_averaged(exported, inspected, command):
    assert list(inspected("labelled-nonanswers.sav")["kinds"].values())[:2] == ["integer", "integer"]
    out = exported("labelled-nonanswers.sav --step smote")
    assert out[["tv_hours", "children"]].max().max() < 90
    assert exported("labelled-nonanswers.sav --allow non_answers")["children"].max() == 99
    command("run labelled-nonanswers.sav -o out.sav")
    assert pyreadstat.read_sav("out.sav")[0].equals(pyreadstat.read_sav("labelled-nonanswers.sav")[0])


@pytest.mark.parametrize(
    "labels",
    [
        {-1: "Bilmiyorum", 77: "Cevap vermek istemiyorum"},
        {8: "Vet ikke", 9: "Vil ikke svare"},
        {-9: "DK/NA"},
    ],
)
def test_non_answers_with_other_codes_and_wording(exported, labels):
    table = frame(q=[0, 1, 2, 3, 4, *labels])
    pyreadstat.write_dta(table, "t.dta", variable_value_labels={"q": labels})
    out = exported("t.dta")
    assert out["q"].isna().tolist() == table["q"].isin(labels).tolist()
    assert next(iter(labels.values())) in out.attrs["said"]


@pytest.mark.parametrize("labels", [{88: "None"}, {-9: "Ei tietoa", 98: "Ei osaa sanoa"}])
def test_other_far_codes_are_asked_about_before_modelling(command, exported, labels):
    pyreadstat.write_sav(frame(q=[0, 1, 2, 3, 4, *labels]), "t.sav", variable_value_labels={"q": labels})
    assert set(labels) < set(exported("t.sav")["q"])
    flags = " ".join(f"--missing q={code}" for code in labels)
    assert flags in command("run t.sav -o out.csv --step smote", status=1).err
    assert set(exported(f"t.sav --model-ready {flags}")["q"]) == {0, 1, 2, 3, 4}


def test_a_recipe_reads_labels_where_its_table_had_text_codes(command):
    pyreadstat.write_sav(
        frame(st=["a", "b"]), "t.sav", variable_value_labels={"st": {"a": "Alpha", "b": "Beta"}}
    )
    command("run t.sav -o labels.csv")
    command("run t.sav -o first.csv --model-ready --save-recipe r.json")
    command("apply r.json labels.csv -o second.csv")
    assert pd.read_csv("second.csv").equals(pd.read_csv("first.csv"))


def test_a_nominal_column_of_numbers_is_a_category(exported, inspected):
    assert set(exported("measure-levels.sav --step smote")["region"]) == {1, 2, 5, 8, 9}
    table = frame(il=[6, 7, 34], yaş=range(20, 60))
    pyreadstat.write_sav(table, "t.zsav", compress=True, variable_measure={"il": "nominal", "yaş": "nominal"})
    assert list(inspected("t.zsav")["kinds"].values())[:2] == ["category", "integer"]


def test_an_export_gives_each_column_its_measurement_level(command):
    command("run measure-levels.csv -o out.sav")
    levels = {"joined": "scale", "smoker": "nominal", "income": "scale", "churn": "nominal"}
    assert pyreadstat.read_sav("out.sav")[1].variable_measure == levels
    frame(var=[True, False], risk=["yüksek", "düşük", "orta"], adet=[3, 5, 9]).to_parquet("t.parquet")
    command("run t.parquet -o out.sav --kind adet=ordinal")
    cells, about = pyreadstat.read_sav("out.sav")
    assert list(about.variable_measure.values()) == ["nominal", "ordinal", "ordinal", "scale", "nominal"]
    assert (about.variable_value_labels["risk"], cells["risk"][0]) == (
        {1: "düşük", 2: "orta", 3: "yüksek"},
        3,
    )


def test_an_spss_file_keeps_all_its_metadata_through_smote(command):
    table = frame(80, s1=[1, 2, 3, 4, 5, 9], il=[6, 34, 35], gelir=[*range(100, 140), -1], puan=[0, 3, 7, 10])
    pyreadstat.write_sav(
        table,
        "t.sav",
        column_labels={
            "s1": "İşimden memnunum",
            "il": "Yaşadığı il",
            "gelir": "Aylık gelir",
            "puan": "Öneri",
        },
        variable_value_labels={
            "s1": {**dict(enumerate(LIKERT, 1)), 9: "Cevap yok"},
            "il": {6: "Ankara", 34: "İstanbul", 35: "İzmir"},
            "puan": {0: "Asla", 10: "Kesinlikle"},
        },
        variable_measure={
            "s1": "ordinal",
            "il": "nominal",
            "gelir": "scale",
            "puan": "ordinal",
            "spent": "scale",
            "churn": "nominal",
        },
        missing_ranges={"s1": [9], "gelir": [{"lo": -9, "hi": -1}]},
    )
    command("run t.sav -o out.sav --step smote")
    (before, about), (after, kept) = (
        pyreadstat.read_sav(name, user_missing=True) for name in ("t.sav", "out.sav")
    )
    for part in ("column_labels", "variable_value_labels", "variable_measure", "missing_ranges"):
        assert getattr(kept, part) == getattr(about, part)
    assert (len(after), after[:80].equals(before)) == (120, True)
    assert set(after["s1"][80:].dropna()) <= {1, 2, 3, 4, 5}


def test_scales_are_coded_in_their_own_order(exported, inspected):
    source = pd.read_csv("ordinal-order.csv")
    out = exported("ordinal-order.csv --step ordinal column=risk column=likes_app column=hizmet")
    orders = {
        "risk": ["low", "medium", "high"],
        "likes_app": ["strongly disagree", "disagree", "neutral", "agree", "strongly agree"],
        "hizmet": ["çok kötü", "kötü", "orta", "iyi", "çok iyi"],
    }
    for name, order in orders.items():
        assert out[name].tolist() == source[name].map(order.index).tolist()
        assert inspected("ordinal-order.csv")["kinds"][name] == "ordinal"
    flags = [f"{name}_{label}" for name, order in orders.items() for label in order]
    assert list(exported("ordinal-order.csv --model-ready"))[:-2] == flags


@pytest.mark.parametrize(
    "order",
    [
        [label.replace("i", "İ").upper() for label in LIKERT],
        ["VERY_LOW", "LOW", "HIGH", "VERY_HIGH"],
        ["Poor", "Fair", "Good", "Very Good", "Excellent", "Don't know"],
        ["cok dusuk", "dusuk", "orta", "yuksek"],
        ["Hiçbir zaman", "Nadiren", "Bazen", "Sık sık", "Her zaman"],
        ["Under 18", "18-24", "25-100", "101+"],
        ["1.000 TL altı", "1.000 - 5.000 TL", "10.000+"],
        ["low", "high"],
        ["Disagree strongly", "Tend to disagree", "Tend to agree", "Agree strongly"],
        ["VeryLow", "Low", "High", "other"],
        ["less than 1 year", "1-2 years", "3 years or more"],
    ],
)
def test_other_scales(exported, order):
    frame(q=sorted(order)).to_csv("t.csv", index=False)
    assert exported("t.csv --step ordinal column=q")["q"][: len(order)].tolist() == list(
        map(order.index, sorted(order))
    )


@pytest.mark.parametrize(
    "labels",
    [
        ["red", "green", "blue"],
        ["low", "high", "tenant"],
        ["1", "2"],
        ["A-1", "B-2"],
        ["3-6 months", "1-2 years"],
        ["1-0", "2-1", "0-3"],
    ],
)
def test_other_labels_form_no_scale(labels):
    assert scale_order(labels) == []


def test_an_ordinal_column_is_compared_and_exported_in_its_order(command, exported):
    source = pd.read_csv("ordinal-order.csv")
    assert (
        computed(exported, "ordinal-order.csv", '[risk]>="Medium"').tolist()
        == (source["risk"] != "low").tolist()
    )
    command("run ordinal-order.csv -o out.parquet")
    risk = pq.read_table("out.parquet")["risk"].chunk(0)
    assert (risk.dictionary.to_pylist(), risk.type.ordered) == (["low", "medium", "high"], True)
    command("run ordinal-order.csv -o out.arff")
    assert "@attribute risk {low,medium,high}" in Path("out.arff").read_text("utf-8")


def test_a_chosen_order_is_saved_with_the_recipe(command, inspected):
    table = frame(okul=["lise", "ilkokul", "üniversite"])
    table.to_csv("t.csv", index=False)
    order = ("--labels-in-order", "okul", "ilkokul", "lise", "üniversite")
    command(
        "run t.csv -o out.csv --save-recipe r.json",
        *order,
        "--step",
        "compute",
        "name=new",
        'formula=[okul]<"lise"',
    )
    assert Recipe.load("r.json").apply(table[1:2])["new"].tolist() == [1]
    assert "does not contain 'lisse'" in command("inspect t.csv --labels-in-order okul lisse").err
    assert inspected("ordinal-order.csv --kind risk=category")["kinds"]["risk"] == "category"


def test_stata_codes_that_follow_the_alphabet_do_not_give_the_order(exported):
    pyreadstat.write_dta(
        frame(q=[1, 2, 3]), "t.dta", variable_value_labels={"q": {1: "high", 2: "low", 3: "medium"}}
    )
    assert exported("t.dta --step ordinal column=q")["q"][:3].tolist() == [2, 0, 1]


def test_the_ordinal_kind_does_not_change_synthetic_rows(exported):
    plain = exported("ordinal-order.csv --kind risk=category --kind hizmet=category --step smote")
    assert exported("ordinal-order.csv --step smote").equals(plain)
