"""An option's choices have titles, and its allowed values are described truly."""

import json
import re
from dataclasses import replace
from typing import Annotated, Literal

import pytest
from pydantic import Field, create_model

from balancer_gui.api import Change, ChoiceTitles, Distance, Resampler
from balancer_gui.api.choice_titles import given_titles
from balancer_gui.api.declaration import checked_declaration
from balancer_gui.engine.plugins.options import options_of
from balancer_gui.extract_messages import extract
from tests.support import ROOT, TWO_CLASSES, built_ins

PLUGIN = """
from typing import Annotated, Literal

from balancer_gui.api import Change, ChoiceTitles, Resampler, hookimpl


class Titled(Resampler):
    id = "titled"
    title = "Titled"

    rule: Annotated[Literal["sd", "by_eye"], ChoiceTitles({"sd": "Three deviations"})] = "sd"

    def resample(self, rows, context):
        return Change()


@hookimpl
def balancer_resamplers():
    return [Titled]
"""


class Idle(Resampler):
    id = "idle"
    title = "Idle"

    def resample(self, rows, context):
        return Change()


def declared_option(annotation, default):
    method = create_model("Declared", __base__=Idle, rule=(annotation, default))
    (option,) = options_of(checked_declaration(method, Resampler))
    return option


@pytest.mark.parametrize(
    ("annotation", "default", "titles"),
    [
        (Literal["by_eye", "all_kNN", 3], 3, ["By eye", "All kNN", "3"]),
        (
            Annotated[Literal["sd", "by_eye"], ChoiceTitles({"sd": "Mean ± SD"})],
            "sd",
            ["Mean ± SD", "By eye"],
        ),
        (Annotated[Literal[1, 2], ChoiceTitles({2: "Two {b}", 1: "One"})], 1, ["One", "Two {b}"]),
        (Annotated[Distance, ChoiceTitles({"raw": "Metres"})], "raw", ["Standardised values", "Metres"]),
    ],
)
def test_a_choice_has_its_given_title_or_a_capital_letter(annotation, default, titles):
    assert list(map(str, declared_option(annotation, default).choice_titles)) == titles


@pytest.mark.parametrize(
    ("annotation", "titles", "reason"),
    [
        (str, {"a": "First"}, "is not a Literal"),
        (Literal["a", "b"], ["First", "Second"], "must be a dict"),
        (Literal["a", "b"], {"c": "Third"}, "'c', which is not a choice"),
        (Literal["a", 1], {"1": "One"}, "'1', which is not a choice"),
        (Literal["a", "b"], {"a": " "}, "needs text"),
        (Literal["a", "b"], {"a": 1}, "needs text"),
        (Literal["a", "b"], {"a": "B"}, "the same title"),
    ],
)
def test_wrong_titles_are_refused_at_declaration(annotation, titles, reason):
    with pytest.raises(TypeError, match=f"'rule'.*{reason}"):
        declared_option(Annotated[annotation, ChoiceTitles(titles)], "a")


def test_a_plugins_titles_are_extracted_for_translation(tmp_path, monkeypatch):
    (tmp_path / "titled_choices.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    assert {"Three deviations", "By eye"} <= {message.id for message in extract(["titled_choices"])}


def test_the_command_line_takes_values_and_not_titles(plugin_folder, balancer, tmp_path):
    (plugin_folder / "titled.py").write_text(PLUGIN)
    line = ("run", TWO_CLASSES, "-o", tmp_path / "out.csv", "--step", "titled")
    assert "by_eye" in balancer(*line, "rule=Three deviations", status=1).err
    balancer(*line, "rule=sd")
    assert (tmp_path / "out.csv").exists()


def test_titles_and_exclusive_limits_add_nothing_to_json(balancer):
    methods = {method["id"]: method for method in json.loads(balancer("methods", "--json").out)}
    assert methods["clip"]["options"]["limits"]["choices"] == ["iqr", "percentiles"]
    keys = {" ".join(option) for method in methods.values() for option in method["options"].values()}
    assert keys == {"name title help type default choices minimum maximum slider optional blank names"}


def test_every_built_in_choice_has_a_short_title_that_the_help_and_the_reference_use():
    reference = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    for entry in (*built_ins().entries.values(), *built_ins().models.values()):
        for option in entry.options:
            titles = given_titles(entry.method.model_fields[option.name])
            assert set(titles) == set(option.choices), (entry.id, option.name)
            for choice, title in titles.items():
                assert len(title) <= 27
                assert f"`{choice}`: {title}" in reference
                words = re.sub(r" \(.*\)", "", title).lower()
                assert choice == option.default or words in option.help.english.lower()


@pytest.mark.parametrize(
    ("number", "limits", "allowed"),
    [
        (float, {"ge": 0}, "a number of at least 0"),
        (float, {"gt": 0}, "a number above 0"),
        (float, {"le": 2}, "a number up to 2"),
        (float, {"lt": 2}, "a number below 2"),
        (float, {"ge": 0, "le": 2}, "a number from 0 to 2"),
        (float, {"gt": 0, "le": 2}, "a number above 0 and up to 2"),
        (float, {"ge": 0, "lt": 2}, "a number of at least 0 and below 2"),
        (float, {"gt": 0, "lt": 2}, "a number above 0 and below 2"),
        (int, {"gt": 0, "lt": 5}, "a whole number from 1 to 4"),
    ],
)
def test_allowed_says_whether_a_limit_is_included(number, limits, allowed):
    assert str(declared_option(number, Field(default=1, **limits)).allowed) == allowed
    optional = declared_option(number | None, Field(default=None, **limits))
    assert str(optional.allowed) == f"{allowed}, or none"
    assert str(replace(optional, optional=False).allowed) == allowed
