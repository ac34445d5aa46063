"""The editors of class sizes change the step, and show the sizes that result."""

from tests.support import GYM, blobs, counts


def test_resize_by_the_mean_one_number_and_counts(analyst):
    analyst.open(GYM)
    analyst.add("resize")
    analyst.hold_nothing_out()
    size = analyst.editor("size")
    assert size.sizes.text() == "no: 1,800 → 1,000, yes: 200 → 1,000"
    analyst.pick(size.form, "A number of rows")
    assert size.number.box.value() == 1000
    analyst.type(size.number.box, 300)
    assert counts(analyst.result) == {"no": 300, "yes": 300}
    analyst.pick(size.form, "Rows for each class")
    analyst.type(size.counts["no"].box, 500)
    assert counts(analyst.result) == {"no": 500, "yes": 300}


def test_the_sizes_of_many_classes_end_with_how_many_more(analyst, tmp_path):
    blobs([6] * 10).to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    analyst.add("smote")
    assert analyst.editor("amount").sizes.text() == ", ".join([*(f"{n}: 6" for n in "abcdefgh"), "2 more"])
