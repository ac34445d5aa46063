"""Files in any mix of formats stack to what pandas makes of the tables that they were written from."""

import hashlib
import os

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from balancer_gui.engine.job import Job
from balancer_gui.engine.recipes.spec import RecipeSpec
from balancer_gui.messages import Refusal
from balancer_gui.tables.columns.name_matching import matching_names
from balancer_gui.tables.reading.table_input import TableInput
from balancer_gui.tables.settings import ALL_SHEETS, Reading
from tests.support import built_ins, exported, told


def stacked(*paths, **settings):
    recipe = RecipeSpec(**settings)
    sheet = TableInput(paths[0], more=paths[1:]).read(recipe.reading, formats=built_ins().formats)
    return Job(sheet, built_ins()).run(recipe)


def cells(result, name):
    return result.opened.columns[name].base.values.to_pylist()


def days(result, name):
    base = result.opened.columns[name].base
    return [str(day)[:10] for day in base.dates.of(base.values, name).to_pylist()]


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        paths = [tmp_path / f"{name}.csv" for name in "abcd"[: len(texts)]]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text.replace(" / ", "\n") + "\n", "utf-8")
        return paths

    return write


def month(rng):
    rows = int(rng.integers(8, 40))
    frame = pd.DataFrame(
        {
            "code": [f"0{number}" for number in rng.integers(100, 999, rows)],
            "monthly fee": rng.integers(1, 90_000, rows) / 100,
            "visits": rng.integers(2, 500, rows),
            "day": pd.Timestamp("2024-01-13") + pd.to_timedelta([0, *rng.integers(0, 300, rows - 1)], "D"),
            "town": rng.choice(["Köln", "Paris", "Oslo"], rows),
            "rate": rng.normal(size=rows).round(6),
        }
    )
    for name in ("monthly fee", "visits"):
        frame[name] = frame[name].mask(rng.random(rows) < rng.choice([0, 0.2]))
    return frame.drop(columns="rate") if rng.random() < 0.3 else frame


def save(frame, stem, rng, respell):
    if respell:
        frame = frame[rng.permutation(frame.columns)]
        frame = frame.rename(
            columns=[str.upper, str.title, lambda name: name.replace(" ", "")][rng.integers(3)]
        )
    path = stem.with_suffix(str(rng.choice([".csv", ".csv", ".csv", ".xlsx", ".parquet"])))
    if path.suffix == ".csv":
        separator, decimal = [",.", ";,", "\t.", "\t,"][rng.integers(4)]
        frame.to_csv(
            path,
            index=False,
            sep=separator,
            decimal=decimal,
            encoding=str(rng.choice(["utf-8", "utf-16", "cp1252"])),
            na_rep=str(rng.choice(["", "NA"])),
            date_format=str(rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"])),
        )
    else:
        (frame.to_excel if path.suffix == ".xlsx" else frame.to_parquet)(path, index=False)
    return path


@pytest.mark.parametrize(
    "seed", [*range(10), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(10, 100))]
)
def test_equals_pandas_concat(seed, tmp_path):
    rng = np.random.default_rng(seed)
    frames = [month(rng) for _ in range(rng.integers(2, 5))]
    paths = [save(frame, tmp_path / f"m{at}", rng, at > 0) for at, frame in enumerate(frames)]
    result = stacked(*paths, guess_target=False, reading=Reading(code_page="cp1252"))
    sourced = [frame.assign(_file=path.name) for frame, path in zip(frames, paths, strict=True)]
    expected = pd.concat(sourced, ignore_index=True)
    found = exported(result, provenance=False).rename(columns=str.lower)
    if not isinstance(found["day"][0], pd.Timestamp):
        found["day"] = pd.to_datetime(days(result, "day"))
    assert not [note.text for note in result.notes if note.blocks]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_like=True, check_exact=True)


def test_a_doubtful_number_goes_by_its_own_file(files):
    paths = files("x,y / 1.234,0.5 / 2.345,1.5", "x;y / 1.234;0,5 / 2.345;2,5")
    assert cells(stacked(*paths), "x") == [1.234, 2.345, 1234, 2345]


def test_a_number_that_its_file_does_not_settle_is_asked_about(files):
    paths = files("x,y / 1.5,a / 2.5,b", "x;y / 1.234;a / 2.345;b")
    with pytest.raises(Refusal, match=r"column 'x' of 'b.csv', 1.234"):
        stacked(*paths)
    assert cells(stacked(*paths, reading=Reading(decimal=",")), "x") == [1.5, 2.5, 1234, 2345]


def test_padded_decimals_in_one_file_are_not_other_codes(files):
    result = stacked(*files("x,y / 12.50,a / 3.00,b / NA,a", "x,y / 12.5,a / 3,b"))
    assert cells(result, "x") == [12.5, 3, None, 12.5, 3]
    assert not any(note.blocks for note in result.notes)


def test_text_among_numbers_is_cited_by_its_own_file_and_row(files):
    result = stacked(*files("x,y / 1,a / 2,b / 3,a / 4,b", "Report /  / x,y / 5,a / oops,b / 7,a"))
    assert "'oops' in row 5 of 'b.csv'" in told(result)


def test_long_integers_keep_their_digits_beside_fractions(files, tmp_path):
    pd.DataFrame({"x": [2**62 + 1, 5], "y": ["a", "b"]}).to_parquet(tmp_path / "p.parquet")
    result = stacked(tmp_path / "p.parquet", *files("x,y / 7,a / 8,b"))
    assert cells(result, "x") == [2**62 + 1, 5, 7, 8]


def test_early_days_follow_the_files_of_the_same_spelling(files):
    paths = files("d,y / 01/02/2024,a / 01/03/2024,b", "d,y / 02/28/2024,a", "d,y / 13.03.2024,a")
    assert days(stacked(*paths), "d") == ["2024-01-02", "2024-01-03", "2024-02-28", "2024-03-13"]
    assert cells(stacked(*paths[:2]), "d") == ["01/02/2024", "01/03/2024", "02/28/2024"]


def test_numbers_beside_dates_are_dates(files):
    result = stacked(*files("d,y / 2024-01-30,a", "d,y / 45322,a / 45323,b", "d,y / 20240202,a"))
    assert cells(result, "d") == ["2024-01-30", "2024-01-31", "2024-02-01", "2024-02-02"]


def test_early_days_of_another_spelling_are_asked_about(files):
    result = stacked(*files("d,y / 01/02/2024,a / 01/03/2024,b", "d,y / 13.03.2024,a"))
    with pytest.raises(Refusal, match="day or the month first"):
        days(result, "d")


@pytest.mark.parametrize(
    ("second", "expected", "keeps_codes"),
    [
        ("sex,y / 2,a / 9,b / NA,a", ["Female", None, None], True),
        ("sex,y / Female,a / Male,b", ["Female", "Male"], False),
        ({1: "Female", 2: "Male"}, ["Female", "Male", "9"], False),
    ],
)
def test_value_labels_and_missing_codes(second, expected, keeps_codes, files, tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, 9], "y": list("aba")})
    labels = {"sex": {1: "Male", 2: "Female"}}
    pyreadstat.write_sav(frame, tmp_path / "s.sav", variable_value_labels=labels, missing_ranges={"sex": [9]})
    if isinstance(second, dict):
        pyreadstat.write_sav(frame, other := tmp_path / "t.sav", variable_value_labels={"sex": second})
    else:
        (other,) = files(second)
    result = stacked(tmp_path / "s.sav", other)
    assert cells(result, "sex") == ["Male", "Female", None, *expected]
    assert bool(result.opened.columns["sex"].base.codebook.codes) == keeps_codes


def test_typed_columns_keep_their_type(tmp_path):
    for name in "ab":
        pd.DataFrame({"x": np.float32([0.1, ord(name)]), "on": [True, False]}).to_parquet(tmp_path / name)
    columns = stacked(tmp_path / "a", tmp_path / "b").opened.columns
    assert [columns[name].base.values.type for name in ("x", "on")] == [pa.float32(), pa.bool_()]


def test_names_match_by_case_and_spacing():
    present = ["İL", "SINIF", "Customer_ID", "q1 1", "file", "age", "AGE"]
    wanted = ["il", "sınıf", "customer id", "q11", "_file", "age"]
    assert matching_names(present, wanted) == {"İL": "il", "SINIF": "sınıf", "Customer_ID": "customer id"}
    with pytest.raises(Refusal, match="'Age' and 'AGE' cannot be matched with 'age'"):
        matching_names(["Age", "AGE"], ["age"])


def test_added_columns_and_row_numbers_are_neither_target_nor_feature(files):
    rows = " / ".join(f"{row},{row * 7 % 5}.5,{'pq'[row % 2]}" for row in range(1, 9))
    later = " / ".join(f"{row},{row}.25,{'pq'[row % 2]},{'uv'[row > 2]}" for row in range(1, 9))
    result = stacked(
        *files(f"n,x,kind / {rows}", f"n,x,kind,z / {later}"), columns={"_file": {"role": "feature"}}
    )
    roles = {name: column.role for name, column in result.opened.columns.items()}
    assert roles == {"n": "carried", "x": "feature", "kind": "target", "z": "feature", "_file": "carried"}
    assert "Column 'z' is not in 'a.csv'" in told(result)


def test_an_earlier_stack_keeps_its_sources(files):
    result = stacked(*files("x,y,_file / 1,a,jan / 2,b,feb", "x,y / 3,a"))
    assert cells(result, "_file") == ["jan", "feb", "b.csv"]


def test_folders_tell_equal_names_apart_and_copies_get_a_warning(tmp_path):
    paths = [tmp_path / year / "t.csv" for year in ("2023", "2024")]
    for path in paths:
        path.parent.mkdir()
        path.write_text("x,y\n1,a\n")
    result = stacked(*paths)
    assert cells(result, "_file") == ["2023/t.csv", "2024/t.csv"]
    assert "exactly the same rows" in told(result)


def test_refusals_name_the_files(files):
    first, other, empty = files("id,x,y / 1,2,a", "id,minutes,topic / 1,5,b", "")
    for paths, words in [
        ((first, other), "'a.csv' and 'b.csv' cannot be read as one table"),
        ((first, first.parent / "." / first.name), "'a.csv' is given twice"),
        ((first, empty), "Cannot open 'c.csv'"),
    ]:
        with pytest.raises(Refusal, match=words):
            stacked(*paths)


def test_all_sheets_leaves_out_the_empty_hidden_and_unrelated(tmp_path):
    with pd.ExcelWriter(tmp_path / "w.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"topic": list("abcd"), "total": [5, 7, 1, 9]}).to_excel(
            book, sheet_name="Sum", index=False
        )
        for at, name in enumerate(["Jan", "Feb", "Old"]):
            pd.DataFrame({"x": [at, 5, 9], "y": list("aba")}).to_excel(book, sheet_name=name, index=False)
        book.sheets["Old"].hide()
        book.book.add_worksheet("Blank")
    result = stacked(tmp_path / "w.xlsx", reading=Reading(sheet=ALL_SHEETS))
    assert cells(result, "_file") == ["w.xlsx#Jan"] * 3 + ["w.xlsx#Feb"] * 3
    assert "Sheet 'Sum' is left out" in told(result)
    assert "Sheet 'Old' is left out" in told(result)


def test_name_and_key(files):
    first, second, third = files("", "", "")
    assert TableInput(first, test_file=third).key == hashlib.sha256(os.fsencode(first)).hexdigest()[:12]
    assert len({TableInput(first, more=more).key for more in [(), (second,), (third,)]}) == 3
    assert str(TableInput(first, more=(second, third)).name) == "a.csv and 2 more files"
