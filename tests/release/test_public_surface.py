"""Every line of `public-surface.txt` still holds. Additions to the surface are no break."""

import json
import re
import sys
from functools import reduce
from operator import getitem
from types import ModuleType

import pytest

import balancer_gui
from balancer_gui import api
from tests.release.calls import break_in
from tests.release.pinned import RELEASE, assert_same_recipe, read_json
from tests.support import DATA

LINES = (DATA / "public-surface.txt").read_text("utf-8").splitlines()

# The list shows this callback without its one argument, whose name is private.
CALLBACK = "balancer_gui.api.Context.warn()"

CONSTRUCTORS = [
    "balancer_gui.Recipe(saved)",
    "balancer_gui.Run(rows, test_rows, notes, recipe)",
    "balancer_gui.api.Change(*, added=(), dropped=..., asked=None)",
    "balancer_gui.api.Context(*, rng=..., columns=(), progress=..., warn=...)",
    "balancer_gui.api.Neighbours(of, nearest, distances)",
    "balancer_gui.api.NewRows(*, numbers, labels, categories=None, parents=None, region=None, "
    "neighbours=None)",
    "balancer_gui.api.Rows(*, numbers, categories, labels, number_names, category_names, class_names, whole, "
    f"capacity={sys.maxsize})",
    "balancer_gui.api.Slider(low, high)",
]

ABSTRACT = {
    "ColumnNormaliser": {"fit_column", "transform_column"},
    "Normaliser": {"fit", "transform"},
    "Resampler": {"resample"},
    "State": set(),
}

# No value is a default, so a key that is read and then forgotten shows.
WHOLE_RECIPE = {
    "format_version": 1,
    "written_by": "Balancer 0.1.0",
    "reading": {
        "sheet": "Data",
        "header_row": 2,
        "separator": ";",
        "decimal": ",",
        "encoding": "utf-16",
        "code_page": "cp1250",
        "keep_all_rows": True,
    },
    "target": "y",
    "guess_target": False,
    "columns": {"x": {"kind": "number", "role": "carried", "decimal": ",", "merges": {"1": "2"}}},
    "found": {"x": {"kind": "integer", "role": "feature", "decimal": "."}},
    "hold_out": {"share": 0.3, "group": "g"},
    "seed": 5,
    "steps": [
        {
            "method": "min_max",
            "options": {"high": 2.0},
            "columns": ["x"],
            "enabled": False,
            "fitted": {
                "ranges": {"x": [1.0, 3.0]},
                "state": {"columns": {"x": {"minimum": 1.0, "maximum": 3.0}}, "constant": {}},
            },
        }
    ],
}

# Where in a recipe file each part that the list names is found.
PLACES = {
    "recipe": (),
    "Reading": ("reading",),
    "ColumnChoice": ("columns", "x"),
    "Found": ("found", "x"),
    "HoldOut": ("hold_out",),
    "SavedStep": ("steps", 0),
    "Learned": ("steps", 0, "fitted"),
}


def listed(*starts):
    return [line for line in LINES if line.startswith(starts)]


def test_every_line_is_of_a_kind_that_is_checked():
    assert listed("balancer_gui.", "balancer ", "resampler ", "normaliser ", "format ") == LINES


def test_names_exist_and_old_calls_bind():
    lines = [line for line in [*listed("balancer_gui."), *CONSTRUCTORS] if line != CALLBACK]
    assert {line: why for line in lines if (why := break_in(line))} == {}
    api.Context().warn("A note.")
    assert api.Amount("150%") == api.Amount(root="150%") != api.Amount()


@pytest.mark.parametrize("module", [balancer_gui, api], ids=lambda module: module.__name__)
def test_names_are_still_exported(module):
    names = [line.partition("(")[0].rpartition(".") for line in listed("balancer_gui.")]
    assert {name for owner, _, name in names if owner == module.__name__} <= set(module.__all__)


@pytest.mark.parametrize("base", ABSTRACT)
def test_a_base_class_asks_for_no_new_method(base):
    assert getattr(api, base).__abstractmethods__ <= ABSTRACT[base]


@pytest.mark.parametrize("command", sorted({line.split()[1] for line in listed("balancer ")}))
def test_a_command_keeps_its_flags(command, balancer, capsys, monkeypatch):
    monkeypatch.setenv("PYTHON_COLORS", "0")
    with pytest.raises(SystemExit, match="0"):
        balancer(command, "--help")
    entries = re.findall(r"^  (-.*?)(?:  |$)", capsys.readouterr().out, re.MULTILINE)
    flags = {word for entry in entries for word in re.split("[, ]", entry)}
    assert {line.split()[2] for line in listed(f"balancer {command} ")} - flags == set()


def test_methods_keep_their_options_defaults_and_choices(balancer):
    offered = set()
    for method in json.loads(balancer("methods", "--json", "--built-ins-only").out):
        offered.add(start := f"{method['kind']} {method['id']}")
        for name, option in method["options"].items():
            offered.add(f"{start} {name}={json.dumps(option['default'])}")
            offered.update(f"{start} {name} may be {choice}" for choice in option["choices"])
    assert {line for line in listed("resampler ", "normaliser ") if " learns " not in line} - offered == set()


@pytest.mark.parametrize("method", sorted({line.split()[1] for line in LINES if " learns " in line}))
def test_a_normaliser_saves_what_it_learns_under_the_old_names(method, balancer, tmp_path):
    outputs = ("-o", tmp_path / "out.csv", "--save-recipe", tmp_path / "r.json")
    balancer("run", RELEASE / "tables" / "trees.csv", *outputs, "--step", method, "column=height")
    learned = read_json(tmp_path / "r.json")["steps"][0]["fitted"]["state"]["columns"]["height"]
    assert {line.split()[3] for line in listed(f"normaliser {method} learns ")} <= learned.keys()


def test_a_recipe_with_every_listed_key_opens_and_is_saved_with_them(tmp_path):
    balancer_gui.Recipe(WHOLE_RECIPE).save(tmp_path / "r.json")
    for line in listed("format "):
        part, key = line.removeprefix("format ").split(".")
        assert key in reduce(getitem, PLACES[part], WHOLE_RECIPE), line
    assert_same_recipe(tmp_path / "r.json", WHOLE_RECIPE)


@pytest.fixture
def release(monkeypatch):
    """Makes the module `later` from its source."""

    def make(source):
        monkeypatch.setitem(sys.modules, "later", module := ModuleType("later"))
        exec(source, vars(module))

    return make


@pytest.mark.parametrize(
    ("now", "why"),
    [
        ("other(a, b=1, *, c='x')", "the name is gone"),
        ("f(a, b=1, *, c='x', d)", "an old call fails"),
        ("f(a, b, *, c='x')", "an old call fails"),
        ("f(a, b=1)", "an old call fails"),
        ("f(a, *, b=1, c='x')", "an old call fails"),
        ("f(a, /, b=1, *, c='x')", "an old call fails"),
        ("f(renamed, b=1, *, c='x')", "'a' no longer reaches"),
        ("f(a, new=0, b=1, *, c='x')", "'b' no longer reaches"),
        ("f(a, b=2, *, c='x')", "the default of 'b'"),
        ("f(a, b=1, *, c='y')", "the default of 'c'"),
    ],
)
def test_the_checker_finds_a_break(now, why, release):
    release(f"def {now}: ...")
    assert why in break_in("later.f(a, b=1, *, c='x')")


@pytest.mark.parametrize(
    "now", ["f(a, b=1, new=0, *, c='x', d=None)", "f(a=0, b=1, c='x')", "f(a, b=1, *, c='x', _own=None)"]
)
def test_the_checker_allows_an_addition(now, release):
    release(f"def {now}: ...")
    assert break_in("later.f(a, b=1, *, c='x')") is None


def test_the_checker_follows_fields_and_constructors(release):
    release("from dataclasses import dataclass\n@dataclass\nclass Pair:\n    low: int\n    step: int")
    assert break_in("later.Pair.low") is None
    assert break_in("later.Pair.high") == break_in("later.Gone.low") == "the name is gone"
    assert "an old call fails" in break_in("later.Pair(low)")
