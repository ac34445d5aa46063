"""The table is found among extra headers, totals and other tables."""

from pathlib import Path

import pandas as pd
import pytest

from tests.ordinary.files import edit_sheet, frame, write_lines, write_workbook

SHOPS = [[["Kuzey", "Güney", "Doğu"][at % 3], 3 + at * 7 % 11, 100.5 + at * 13 % 47] for at in range(24)]
NAMES = ["mağaza", "adet", "tutar"]


def write_rows(name, rows):
    write_lines(name, *(";".join(map(str, row)) for row in rows))


def test_qualtrics_rows_of_questions_are_not_data(inspected):
    found = inspected("survey-header.csv")
    assert (found["rows"], found["kinds"]["Q1"], found["classes"]) == (40, "integer", {"No": 30, "Yes": 10})
    assert (found["columns"][3]["label"], "survey_header" in found["noted"]) == ("How old are you?", True)


def test_questions_in_another_language_with_no_row_of_ids(inspected):
    rows = [[at, f"2024-03-{at:02}", 20 + at * 7 % 30, ["Evet", "Hayır"][at % 3 > 0]] for at in range(1, 25)]
    questions = ["Yanıt sırası", "Başlangıç Tarihi", "Kaç yaşında olduğunuzu yazınız", "Taşınır mıydınız?"]
    found = inspected(write_workbook("t.xlsx", [["No", "StartDate", "Q1", "Q2"], questions, *rows]))
    assert (found["rows"], found["kinds"]["Q1"], found["columns"][2]["label"]) == (
        24,
        "integer",
        questions[2],
    )


def test_a_first_row_with_one_typing_slip_is_data(inspected):
    write_rows(
        "t.csv",
        [["ad", "yaş", "il"], ["Ali Can", "yirmi", "Muş"], *([f"k{at}", at, "Van"] for at in range(20))],
    )
    assert inspected("t.csv")["rows"] == 21


def test_surveymonkeys_second_row_names_the_options(inspected):
    found = inspected("survey-header.xlsx")
    assert (found["rows"], found["kinds"]["How old are you?"], len(found["classes"])) == (40, "integer", 2)
    assert ("What do you use? - Sauna" in found["kinds"], "grouped_header" in found["noted"]) == (True, True)


@pytest.mark.parametrize(("response", "open_ended"), [("Yanıt", "Açık Uçlu Yanıt"), ("Svar", "Åpent svar")])
def test_such_a_row_in_other_languages(inspected, response, open_ended):
    rows = [
        [900 + 3 * at, 20 + at % 17, "Havuz" * (at % 2), "Sauna" * (at % 3 == 0), "EH"[at % 4 > 0]]
        for at in range(24)
    ]
    header = [
        ["ID", "Yaş", "Hangileri?", "", "Yeniler misiniz?"],
        ["", open_ended, "Havuz", "Sauna", response],
    ]
    write_rows("t.csv", [*header, *rows])
    found = inspected("t.csv")
    assert (found["rows"], found["columns"][1]["kind"], found["classes"]) == (
        24,
        "integer",
        {"E": 6, "H": 18},
    )


def test_a_last_row_of_sums_and_an_average_is_left_out(inspected):
    found = inspected("partial-sums.csv")
    assert (found["rows"], "total_rows" in found["noted"]) == (40, True)


def figures(function):
    return [function(pd.Series([row[at] for row in SHOPS])) for at in (1, 2)]


@pytest.mark.parametrize(
    "below",
    [
        [[25, "", figures(sum)[0], 0, ""]],
        [["", "", 0, figures(sum)[1], ""]],
        [
            [],
            ["", "", 24, 24],
            ["", "", *figures(max)],
            ["", "", *figures(lambda cells: round(cells.var(), 2))],
        ],
    ],
)
def test_other_rows_of_figures_are_left_out(inspected, below):
    rows = [[at, *row, "ab"[at % 3 == 0]] for at, row in enumerate(SHOPS, 1)]
    assert inspected(write_workbook("t.xlsx", [["sıra", *NAMES, "tür"], *rows, *below]))["rows"] == 24


def test_a_sparse_last_row_of_data_stays(inspected):
    write_rows("t.csv", [NAMES, *SHOPS, ["", 9, 120.5]])
    assert inspected("t.csv")["rows"] == 25


@pytest.mark.parametrize("label", ["Kuzey Toplam", "Total Kuzey"])
def test_a_subtotal_that_names_its_group_is_asked_about(command, label):
    write_rows("t.csv", [NAMES, *SHOPS[:9], [label, "", 999.5], *SHOPS[9:]])
    assert "Row 11 may contain totals" in command("run t.csv -o out.csv", status=1).err
    write_rows("t.csv", [NAMES, *SHOPS[:9], ["Total Recall", "", 999.5], *SHOPS[9:]])
    command("run t.csv -o out.csv")


def test_a_longer_second_table_is_not_joined_to_the_first(inspected, command):
    found = inspected("stacked-blocks.csv")
    assert (found["rows"], found["kinds"]["sales"]) == (20, "number")
    assert (
        "was left out. It begins with 'product |"
        in command("run stacked-blocks.csv -o out.csv", status=1).err
    )
    other = [["Stok"], ["ürün", "raf", "stok"], *([f"u{at}", "üst", at] for at in range(150))]
    found = inspected(write_workbook("t.xlsx", [NAMES, *SHOPS * 2, [], [], *other]))
    assert (found["rows"], list(found["kinds"]), found["kinds"]["adet"]) == (48, NAMES, "integer")
    wider = [[*row, "kdv" if at == 0 else 0.5 * at] for at, row in enumerate(other[1:])]
    found = inspected(write_workbook("t.xlsx", [NAMES, *SHOPS, [], *wider]))
    assert (found["rows"], "another table above" in found["notes"][0]) == (150, True)


def test_titles_above_a_repeated_header_are_not_data(exported):
    out = exported("stacked-blocks.xlsx")
    assert (len(out), out["shop"].str.startswith("Sales").any()) == (30, False)
    blocks = [[[f"{month} satışları"], NAMES, *SHOPS[:8]] for month in ("Ocak", "Şubat", "Mart")]
    write_rows("t.csv", [row for block in blocks for row in block])
    assert exported("t.csv").values.tolist() == SHOPS[:8] * 3


def test_rs_row_names_have_no_cell_in_the_header(inspected, exported):
    for flags in ("", "--separator space"):
        out = exported(f"r-write-table.txt {flags}")
        assert (len(out), out.loc[0, "height":].tolist()) == (40, [172.4, "New Bridge", 7, "no"])
    assert inspected("r-write-table.txt")["roles"]["column_1"] == "carried"


@pytest.mark.parametrize("line", ['"Gen {0}"\t{1}\t"x y"', "{0} {1} ab", "g{0}\t{1}\tab", '"{0}";{1};"x"'])
def test_other_ways_in_which_r_writes_a_table(exported, line):
    header = (
        line.replace('"Gen {0}"\t', "")
        .replace("{0} ", "")
        .replace("g{0}\t", "")
        .replace('"{0}";', "")
        .replace("{1}", '"boy"')
    )
    write_lines("t.txt", header, *(line.format(at, 150.5 + at) for at in range(1, 13)))
    assert exported("t.txt")["boy"].tolist() == [150.5 + at for at in range(1, 13)]


def test_a_decimal_comma_in_each_row_is_not_taken_for_row_names(command):
    write_lines("t.csv", '"item","price"', *(f'"bolt {at}",{at},50' for at in range(12)))
    assert "Row 2 has 3 cells" in command("inspect t.csv", status=1).err


def test_arff_rows_may_end_in_a_comma(inspected, exported):
    assert (inspected("trailing-comma.arff")["rows"], len(inspected("trailing-comma.arff")["columns"])) == (
        40,
        3,
    )
    head = ["@relation r", "@attribute x numeric", "@attribute k {'a b',c}", "@data"]
    write_lines("t.arff", *head, "1,'a b', % so", "2,c", "3,?,")
    assert exported("t.arff").fillna("").values.tolist() == [[1, "a b"], [2, "c"], [3, ""]]


def test_a_backslash_before_a_quote_mark(exported, command):
    out = exported("backslash-quote.csv")
    assert (len(out), out["part"][8]) == (24, 'tyre 16", winter')
    rows = [f'"parça {at}";{at},5' for at in range(90_000)]
    write_lines("t.csv", "ad;kütle", *rows, '"ekran 15\\"; mat";2,5', '"son";1,5')
    assert "--escape backslash" in command("inspect t.csv", status=1).err
    assert exported("t.csv --escape backslash")["ad"].iloc[-2] == 'ekran 15"; mat'


def test_workbook_cells_need_not_state_their_places(exported):
    rows = [["kod", "x", "k"], [7, 1.5, "a"], [12, 2.5, "b"], [345, 3.5, "a"]]
    write_workbook("t.xlsx", rows, {0: "00000"})
    edit_sheet("t.xlsx", rb'<c r="C3" t="s"><v>\d+', b'<c r="C3" t="e"><v>#N/A')
    expected = exported("t.xlsx"), Path("out.csv").read_text("utf-8")
    edit_sheet("t.xlsx", rb' r="\w+"', b"")
    assert exported("t.xlsx").attrs == expected[0].attrs
    assert Path("out.csv").read_text("utf-8") == expected[1]
    assert "00012,2.5,#N/A" in expected[1]


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!"])
def test_newer_error_cells_are_missing_values(exported, error):
    write_workbook("t.xlsx", [["x", "k"], *([at + 0.5, "ab"[at % 2]] for at in range(9))])
    edit_sheet("t.xlsx", rb'<c r="A3"><v>1.5', b'<c r="A3" t="e"><v>' + error.encode())
    out = exported("t.xlsx")
    assert (out["x"].isna().tolist(), error in out.attrs["said"]) == ([at == 1 for at in range(9)], True)


def test_escaped_letters_in_a_workbook_survive_a_round_trip(command, exported):
    write_workbook("t.xlsx", [["k", "x"], ["FIRST", 1.5], ["a_x0041_", 2.5]])
    edit_sheet("t.xlsx", b"FIRST", b"_x0041__x015F_", "xl/sharedStrings.xml")
    command("run t.xlsx -o out.xlsx")
    assert exported("out.xlsx")["k"].tolist() == ["Aş", "a_x0041_"]


def test_too_many_rows_for_a_workbook_are_refused_before_any_step(command, monkeypatch):
    monkeypatch.setattr("balancer_gui.tables.writing.workbook_writer._ROWS", 50)
    frame(60).to_csv("t.csv", index=False)
    command("run t.csv -o out.xlsx --step random_under")
    frame(48).to_csv("small.csv", index=False)
    monkeypatch.setattr("balancer_gui.cli.commands.guards_of", pytest.fail)
    assert "at least 72" in command("run small.csv -o out.xlsx --step smote", status=1).err
    monkeypatch.setattr("balancer_gui.cli.commands.Job", pytest.fail)
    assert "at least 60" in command("run t.csv -o out.xlsx --step smote", status=1).err


def test_a_row_of_dashes_for_no_unit_is_not_a_surveys(inspected):
    write_rows("t.csv", [NAMES, ["", "-", "-"], *SHOPS])
    assert list(inspected("t.csv")["kinds"]) == NAMES


@pytest.mark.parametrize(
    "rows", [["A,x,Response", "B,z,No response"], [",web,response", "7,post,none", "9,post,none"]]
)
def test_an_answer_that_reads_response_is_data(inspected, rows):
    write_lines("t.csv", "arm,site,outcome", *rows, rows[-1])
    assert inspected("t.csv")["rows"] == len(rows) + 1


def test_questions_without_spaces(inspected):
    rows = (f"R_{at},{20 + at},{'男女'[at % 2]},{'ab'[at % 3 > 0]}" for at in range(20))
    write_lines(
        "t.csv", "ResponseId,Q1,Q2,Q3", "Response ID,年齢を教えてください,性別,おすすめしますか", *rows
    )
    assert inspected("t.csv")["rows"] == 20


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ([NAMES, *SHOPS, [], ["bölge", 2021, 2022], *SHOPS * 2], 24),
        ([["ad", "il", "tür"], *[["a", "b", "c"], ["d", "e", "f"]] * 6, [], NAMES, *SHOPS], 12),
        ([NAMES, *SHOPS, ["Şubat 2020"], NAMES, *SHOPS], 48),
        ([[*NAMES, "not"], *([*row, "açık"] for row in SHOPS), ["Hepsi", *figures(sum), "24 mağaza"]], 24),
        ([NAMES, *SHOPS, [], ["", "", figures(max)[1]]], 24),
    ],
)
def test_more_blocks_and_summaries(inspected, rows, count):
    write_rows("t.csv", rows)
    assert inspected("t.csv")["rows"] == count
