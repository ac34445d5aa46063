"""Formulas give what a spreadsheet gives, row by row, and name their mistakes."""

import pickle
import random
from datetime import UTC, date, datetime, time
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from balancer_gui.api import Context, Formula, Refusal
from balancer_gui.batches.batch import Batch, Column
from balancer_gui.formulas.functions import FUNCTIONS
from balancer_gui.formulas.mistakes import FormulaMistake
from balancer_gui.messages import Tally, UnknownColumns, as_note
from balancer_gui.numerics.progress import Cancelled

BIG = 2**53
TABLE = {
    "age": ("integer", pa.array([30, 70, None, 0])),
    "fee": ("number", pa.array([2.675, -1.5, 0.0, None])),
    "id": ("integer", pa.array([BIG, BIG + 1, 2**63 - 1, -(2**63)])),
    "town": ("category", pa.array(["Test", "test", "Åre", None])),
    "flag": ("category", pa.array([1, 0, None, 1])),
    "code": ("category", pa.array(["2", "10", "n/a", None])),
    "remark": ("text", pa.array(["1,5", " 2.5 ", None, "a  b"])),
    "joined": ("date", pa.array([date(2020, 1, 31), date(1969, 12, 28), None, date(2024, 2, 29)])),
    "seen": ("date", pa.array([datetime(2020, 2, 1, 18), None, datetime(2021, 1, 1), datetime(2024, 3, 1)])),
    "empty": ("number", pa.nulls(4)),
    "a]b": ("number", pa.array([1.0, 2.0, 3.0, 4.0])),
}


def batch_of(table, rows=slice(None)):
    cells = {name: values[rows] for name, (_, values) in table.items()}
    columns = {name: Column(name, table[name][0], "feature", lambda n=name: cells[n]) for name in table}
    return Batch(len(next(iter(cells.values()))), (), columns)


def run(formula, table=TABLE, rows=slice(None)):
    warnings = []
    values = Formula(formula).values(batch_of(table, rows), Context(warn=warnings.append))
    values.validate(full=True)
    return values, [as_note(text) for text in warnings]


def same(found, expected):
    return [(type(value), value) for value in found] == [(type(value), value) for value in expected]


CONSTANTS = {
    "=1 + 2 * 3": 7,
    "-2^2": 4.0,
    "2^3^2": 64.0,
    "2^-1": 0.5,
    "1 + 2 & 3 + 4": "37",
    "1 & 2 = 1 & 2": True,
    "10 - 2 - 3": 5,
    "1e3 + .5": 1000.5,
    "TRUE + true()": 2,
    "0.1 + 0.2 = 0.3": True,
    '"5" + 1': 6.0,
    '"say ""hi"""': 'say "hi"',
    '0.1 + 0.2 & ""': "0.3",
    '1 / 3 & "|" & 4 / 2 & "|" & TRUE': "0.333333333333333|2|TRUE",
    '1e15 & "|" & 1e21 & "|" & 0.00000001 & "|" & -0.0': "1000000000000000|1E+21|0.00000001|0",
    "ROUND(2.675, 2)": 2.68,
    "ROUND(1.005; 2)": 1.01,
    "ROUND(-2.5, 0)": -3,
    "ROUND(0.49999999999, 0)": 0,
    "ROUND(1234.5, -2)": 1200,
    "ROUND(-150, -2)": -200,
    "ROUND(149, -25)": 0,
    "ROUND(1e300, 2)": 1e300,
    "ROUND(1.25e-30, 31)": 1.3e-30,
    "abs(-3)": 3,
    "SQRT(16) + LN(1) + LOG10(1000) + EXP(0)": 8.0,
    "MIN(3, 1, 2)": 1,
    "MAX(1,5)": 5,
    "IF(2, 1, 0)": 1,
    "IF(FALSE, TRUE)": False,
    'IF(0, "x")': "FALSE",
    "IF(1>2,1,0)": 0,
    "AND(1, NOT(0))": True,
    'LEFT("Åre") & RIGHT("Åre") & RIGHT("Åre", 0) & RIGHT("Åre", 9)': "ÅeÅre",
    'MID("abcdef", 2, 3.9)': "bcd",
    'MID("abc", 9, 1)': None,
    'TRIM("  a   b ")': "a b",
    'LEN(TRIM(" "))': 0,
    "LEN(12.50)": 4,
    'UPPER("straße") & LOWER("É")': "STRAßEé",
    '"a" = "A"': True,
    '"a" < "B"': True,
    'EXACT("a", "A")': False,
    '"\u00e9" = "e\u0301"': True,
    'CONTAINS("Oslo.", "SLO.")': True,
    'VALUE(" +1e2 ")': 100.0,
    'WEEKDAY("2008-02-14") & WEEKDAY("2008-02-14", 2) & WEEKDAY("2008-02-14", 3)': "543",
    'DAYS("2021-03-15", "2021-02-01")': 42,
    'HOUR("2020-01-31T23:30+05:00")': 23,
    "+".join(["1"] * 1200): 1200,
    "-" * 1001 + "TRUE": -1,
}

ON_COLUMNS = {
    "[age] + 1": [31, 71, None, 1],
    "[age] * [flag]": [30, 0, None, 0],
    "MAX([age], [fee])": [30.0, 70.0, None, None],
    "[a]]b] + [empty]": [None] * 4,
    "1 ^ [fee]": [1.0, 1.0, 1.0, None],
    'IF([age] >= 60, "old", "young")': ["young", "old", None, "young"],
    'IF([age] > 60, "", [age])': [30, None, None, 0],
    'IF([age] > 60, "high", [age])': ["30", "high", None, "0"],
    'IF([code] = "n/a", 0, [code])': [2.0, 10.0, 0.0, None],
    "IF(ISBLANK([age]), -1, [age])": [30, 70, -1, 0],
    "AND([age] > 60, [fee] > 0)": [False, False, False, False],
    "OR([age] > 60, [fee] > 0)": [True, True, None, None],
    "[age] <> 30": [False, True, None, True],
    '[age] = "30"': [True, False, None, False],
    '[town] = ""': [False, False, False, True],
    '[town] & IF([age] > 60, "!", "")': ["Test", "test!", None, None],
    'EXACT([town], "test")': [False, True, False, None],
    "[town] = 5": [False, False, False, None],
    '[code] = "02"': [False, False, False, None],
    '[code] > "9"': [False, True, True, None],
    "LEFT([town], [a]]b])": ["T", "te", "Åre", None],
    'CONTAINS("A TEST", [town])': [True, True, False, None],
    f"[id] = {BIG + 1}": [False, True, False, False],
    f"[id] > {BIG}.0": [False, True, True, False],
    f"[id] < {2**63}": [True] * 4,
    '[id] & ""': [str(BIG), str(BIG + 1), str(2**63 - 1), str(-(2**63))],
    "YEAR([joined]) * 100 + MONTH([joined])": [202001, 196912, None, 202402],
    "WEEKDAY([joined])": [6, 1, None, 5],
    "[seen] - [joined]": [1.75, None, None, 1.0],
    "DAYS([seen], [joined])": [1, None, None, 1],
    '[joined] >= "2020-01-31"': [True, False, None, True],
    '[joined] + 1 & ""': ["2020-02-01", "1969-12-29", None, "2024-03-01"],
    "MAX([joined], [seen])": [datetime(2020, 2, 1, 18), None, None, datetime(2024, 3, 1)],
}

NOTED = {
    "60 / [age]": ([2.0, 60 / 70, None, None], {"division_by_zero": 1}),
    "IF([age] = 0, 0, 60 / [age])": ([2.0, 60 / 70, None, 0.0], {}),
    "IF([age] > 60, 1 / 0, 0)": ([0.0, None, None, 0.0], {"division_by_zero": 1}),
    "IF([age] > 0, 1 / ([flag] - 1), 0)": ([None, -1.0, None, 0.0], {"division_by_zero": 1}),
    "LN([fee]) > 0": ([True, None, None, None], {"undefined": 2}),
    "0 ^ [age]": ([0.0, 0.0, None, None], {"undefined": 1}),
    "EXP([age] * 100)": ([None, None, None, 1.0], {"overflow": 2}),
    "[id] + 1": ([BIG + 1, BIG + 2, None, 1 - 2**63], {"overflow": 1}),
    "[id] * 2": ([2 * BIG, 2 * BIG + 2, None, None], {"overflow": 2}),
    "ABS([id])": ([BIG, BIG + 1, 2**63 - 1, None], {"overflow": 1}),
    "VALUE([remark])": ([None, 2.5, None, None], {"not_a_number": 2}),
    '[town] = "test"': ([True, True, False, None], {"case_ignored": 1}),
    '[town] <> "TEST"': ([False, False, True, None], {"case_ignored": 2}),
}

MISTAKES = {
    "": ("", "is empty"),
    "[agee] + 1": ("[agee]", "Did you mean 'age'?"),
    "1 + (ROND([fee], 1))": ("ROND", "Did you mean ROUND?"),
    "ROUND([fee])": ("ROUND([fee])", "ROUND(number, digits)"),
    "MAX([fee])": ("MAX([fee])", "within each row"),
    "age > 1": ("age", "Write [age] for a column"),
    "monthly fee > 1": ("monthly fee", "Write [monthly fee]"),
    "[age > 1": ("[age > 1", "Add a ']'"),
    "ABS(1": ("(", "no closing bracket"),
    "1)": (")", "no opening bracket"),
    '[town] = "a': ('"a', "no closing quote"),
    "[town] = “a”": ("“", "not a straight quote"),
    '[town] = "a”': ("”", "not a straight quote"),
    "[age] >": (">", "needs a value after it"),
    "[age] == 1": ("==", "single ="),
    "[age] > 1 and [fee] > 1": ("and", "AND(condition, condition)"),
    "[fee] > 1,5": ("1,5", "decimal point"),
    'IF([fee] > 1,5, "a", "b")': ("1,5", "decimal point"),
    'IF([fee] > 1,5; "a")': ("1,5", "decimal point"),
    "OR([fee] > 1,5, [age] > 2)": ("1,5", "decimal point"),
    "MAX([fee], 1,5)": ("1,5", "decimal point"),
    '[fee] > "1,5"': ('"1,5"', "decimal point"),
    "1e999": ("1e999", "too large"),
    '[age] = "abc"': ('"abc"', "but a number is needed"),
    "[town] > 5": ("[town]", "such as 'Test'"),
    "LEFT([town]) + 1": ("LEFT([town])", "VALUE"),
    "IF([town], 1, 0)": ("[town]", "Compare it"),
    "YEAR([age])": ("[age]", "but a date is needed"),
    "YEAR([town])": ("[town]", "date"),
    '[joined] > "31/01/2020"': ('"31/01/2020"', "2020-01-31"),
    "WEEKDAY([joined], 9)": ("9", "not a valid type for WEEKDAY"),
    "(" * 51 + "1" + ")" * 51: ("(", "50 levels"),
    "1" + " " * 5000: (" ", "5,000"),
}


def short(formula):
    return formula[:40]


@pytest.mark.parametrize("formula", CONSTANTS, ids=short)
def test_constants_give_what_excel_gives(formula):
    assert same(run(formula)[0].to_pylist(), [CONSTANTS[formula]] * 4)


@pytest.mark.parametrize("formula", ON_COLUMNS)
def test_columns_and_missing_values(formula):
    assert same(run(formula)[0].to_pylist(), ON_COLUMNS[formula])


@pytest.mark.parametrize("formula", NOTED)
def test_rows_without_an_answer_are_counted(formula):
    values, notes = run(formula)
    expected, counts = NOTED[formula]
    assert same(values.to_pylist(), expected)
    assert {note.kind.removeprefix("formula_"): note.values["count"] for note in notes} == counts


def test_two_places_keep_their_own_counts_over_a_files_parts():
    tally = Tally()
    for note in 2 * run('1 / [age] + LEN("{x}") / [age]')[1]:
        tally.add(note)
    assert [note.values["count"] for note in tally.notes] == [2, 2]


@pytest.mark.parametrize("formula", MISTAKES, ids=short)
def test_a_mistake_has_its_place_and_remedy(formula):
    with pytest.raises(FormulaMistake) as caught:
        run(formula)
    mistake = pickle.loads(pickle.dumps(caught.value))
    part, words = MISTAKES[formula]
    assert formula[mistake.start : mistake.end] == part
    assert words in str(mistake)
    assert mistake.kind == caught.value.kind != "plain"


def test_it_names_the_columns_that_it_reads():
    columns = list(batch_of(TABLE)._readable.values())
    formula = Formula(f'[fee] + {Formula.column("a]b")} + [fee] & "[town]"')
    assert formula.reads(columns) == formula.names == ["fee", "a]b"]
    with pytest.raises(UnknownColumns, match="Did you mean 'fee'") as caught:
        Formula("[Fee] + [x]").reads(columns)
    assert pickle.loads(pickle.dumps(caught.value)).names == ("Fee", "x")


def test_only_a_condition_holds():
    def holds(formula):
        return Formula(formula).holds(batch_of(TABLE), Context()).tolist()

    assert holds("[age] <> 30") == [False, True, False, True]
    assert holds("[flag]") == [True, False, False, True]
    assert holds("TRUE") == [True] * 4
    for formula in ("[age]", "[town]", '"yes"', "[joined]"):
        with pytest.raises(FormulaMistake, match="Compare it"):
            holds(formula)


@pytest.mark.parametrize("labels", [[1, 0], [1.0, 0.0], ["1", "0"], [True, False], ["True", "False"]])
def test_a_category_matches_however_a_file_types_it(labels):
    table = {"c": ("category", pa.array([*labels, None]))}
    for formula in ("[c] = 1", '[c] = "1"', "[c] = TRUE", '[c] = "true"', "[c] > 0", "NOT([c] <> 1)"):
        values, notes = run(formula, table)
        assert (values.to_pylist(), notes) == ([True, False, None], []), formula


@pytest.mark.parametrize("nulls", [pa.nulls(4), pa.nulls(4, pa.large_string())], ids=["null", "text"])
def test_an_empty_column_gives_the_usual_type(nulls):
    emptied = {name: (kind, nulls) for name, (kind, _) in TABLE.items()}
    for formula in [*ON_COLUMNS, *NOTED]:
        if "[flag]" not in formula and "[code]" not in formula:  # A category's numbers go by its type.
            assert run(formula, emptied)[0].type == run(formula)[0].type, formula


def test_times_go_by_the_clock():
    table = {
        "zoned": ("date", pa.array([datetime(2020, 1, 31, 23, tzinfo=UTC)], pa.timestamp("s", "+02:00"))),
        "clock": ("date", pa.array([time(14, 30)])),
    }
    assert run('DAY([zoned]) & " " & HOUR([zoned]) & " " & HOUR([clock])', table)[0][0].as_py() == "1 1 14"


def test_a_columns_own_refusal_gets_the_place():
    def ambiguous():
        raise Refusal("Day and month cannot be told apart.", flag="--dates")

    cells = pa.array(["01/02/2020"], pa.large_string())
    batch = Batch(1, (), {"d": Column("d", "date", "carried", lambda: cells, _dates=ambiguous)})
    with pytest.raises(FormulaMistake, match=r"character 7\. Day and month") as caught:
        Formula("MONTH([d])").values(batch, Context())
    assert caught.value.flag == "--dates"
    assert Formula("IF(ISBLANK([d]), 0, LEFT([d], 2))").values(batch, Context()).to_pylist() == ["01"]


def test_round_agrees_with_decimal_arithmetic_and_keeps_short_values():
    rng = np.random.default_rng(0)
    values = rng.integers(-(10**14), 10**14, 2000) // 10 ** rng.integers(0, 13, 2000) / 1000
    table = {"x": ("number", pa.array(values))}
    for digits in (-1, 0, 1, 2, 3, 9):
        unit = Decimal(1).scaleb(-digits)
        expected = [float(Decimal(repr(x)).quantize(unit, ROUND_HALF_UP)) for x in values.tolist()]
        assert run(f"ROUND([x], {digits})", table)[0].to_pylist() == expected


def test_cancel_stops_a_long_formula():
    def progress(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        Formula("[age] + 1 + 1").values(batch_of(TABLE), Context(progress=progress))


def test_the_deepest_formula_runs_and_reads():
    formula = "NOT(1=1+1*1^-" * 50 + "1" + ")" * 50
    assert len(run(formula)[0]) == 4
    assert Formula(formula).in_words().startswith("not (")


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("=[age] > 120", "age > 120"),
        ('OR([age] > 120; [town] = "[test]")', 'age > 120 or town = "[test]"'),
        ("AND(ISBLANK([town]), OR([a]]b] < 1, [flag]))", "town is missing and (a]b < 1 or flag)"),
        ("AND([a], [b], OR([c], [d], [e]), [f], [g])", "a and b and (c or d or e) and f and g"),
        ("NOT(ISBLANK([town]))", "town is not missing"),
        ('EXACT([site], "cp")', 'site is exactly "cp"'),
        ('NOT(CONTAINS([site], "{}"))', 'site does not contain "{}"'),
        ("ROUND([fee] / 2,\n 1)", "ROUND(fee / 2, 1)"),
        ("[age] >", "[age] >"),
    ],
)
def test_in_words(formula, words):
    assert Formula(formula).in_words() == Formula(formula).as_message().english == words


def random_formula(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        if rng.random() < 0.6:
            return Formula.column(rng.choice(list(TABLE)))
        return rng.choice(
            ["0", "1", "2", "-3", "0.5", "1e300", "TRUE", '""', '"test"', '"2"', '"2020-01-31"']
        )
    if rng.random() < 0.4:
        sign = rng.choice(["+", "-", "*", "/", "^", "&", "=", "<>", "<", ">="])
        return f"({random_formula(rng, depth - 1)} {sign} {random_formula(rng, depth - 1)})"
    name = rng.choice([*FUNCTIONS, "IF", "IF"])
    count = rng.randint(FUNCTIONS[name].least, FUNCTIONS[name].most or 3)
    return f"{name}({', '.join(random_formula(rng, depth - 1) for _ in range(count))})"


def check_row_by_row(formula):
    try:
        whole, notes = run(formula)
    except Refusal:
        return
    parts = [run(formula, rows=slice(*ends)) for ends in ((0, 0), (0, 1), (1, 2), (2, 4))]
    assert {values.type for values, _ in parts} == {whole.type}, formula
    assert pa.concat_arrays([values for values, _ in parts]).equals(whole), formula
    counted = sum(note.values["count"] for _, some in parts for note in some)
    assert counted == sum(note.values["count"] for note in notes), formula


def test_any_formula_goes_row_by_row_and_any_text_is_at_worst_refused():
    rng = random.Random(0)
    for _ in range(100):
        check_row_by_row(formula := random_formula(rng, 2))
        at = rng.randrange(len(formula))
        damaged = formula[:at] + rng.choice(["", *'()[]",;.-=e1 “\n\0٣{']) + formula[at + rng.randrange(3) :]
        Formula(damaged).in_words()
        check_row_by_row(damaged)


def test_the_manual_names_every_function():
    page = (Path(__file__).parents[2] / "docs" / "preparing.md").read_text("utf-8")
    assert [name for name in FUNCTIONS if f"`{name}(" not in page] == []
