"""All text for people is in the catalogue as whole templates, and a plugin can bring its own catalogue."""

import ast
import re
import string
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from balancer_gui import languages
from balancer_gui.extract_messages import template_arguments
from balancer_gui.languages import using_language

ROOT = Path(__file__).parents[1]
EDGE = {"ui", "cli", "reports"}


@cache
def source_trees():
    paths = [*ROOT.glob("balancer_gui/**/*.py"), *ROOT.glob("plugins/balancer_plugins/**/*.py")]
    return {path.relative_to(ROOT): ast.parse(path.read_bytes()) for path in paths}


@cache
def calls():
    trees = source_trees().items()
    return [(path, node) for path, tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]


def calls_of(*names):
    return [(path, call) for path, call in calls() if getattr(call.func, "id", "") in names]


def places(found):
    return [f"{path}:{node.lineno}" for path, node in found]


def placeholders(template):
    for _, name, spec, _ in string.Formatter().parse(template):
        if name:
            yield re.match(r"\w+", name)[0]
            yield from placeholders(spec)


@pytest.mark.slow
def test_no_template_is_built_from_fragments():
    templates = [(path, template) for path, call in calls() for template in template_arguments(call)]
    assert len(templates) > 1000
    assert places(pair for pair in templates if isinstance(pair[1], ast.JoinedStr | ast.BinOp)) == []


def test_every_placeholder_is_given_a_value():
    unfilled = []
    for path, call in calls():
        given = {keyword.arg for keyword in call.keywords}
        is_only_a_template = getattr(call.func, "id", "") == "Message" and not given
        if None in given or is_only_a_template:
            continue
        for template in template_arguments(call):
            text = str(template.value) if isinstance(template, ast.Constant) else ""
            if set(placeholders(text)) - given - {"columns", "classes", "notes", "count"}:
                unfilled.append((path, template))
    assert places(unfilled) == []


def test_every_refusal_has_a_kind():
    assert places(calls_of("Refusal")) == []


def test_text_is_translated_only_where_it_is_shown():
    assert places((path, call) for path, call in calls_of("tr") if not EDGE & set(path.parts)) == []


def _run_at_import(node):
    """Yield the nodes outside of all function bodies."""
    yield node
    body = getattr(node, "body", None) if isinstance(node, ast.FunctionDef | ast.Lambda) else []
    for child in ast.iter_child_nodes(node):
        if child is not body and not (isinstance(body, list) and child in body):
            yield from _run_at_import(child)


def test_nothing_is_translated_before_the_language_is_chosen():
    early = {id(node) for tree in source_trees().values() for node in _run_at_import(tree)}
    assert places((path, call) for path, call in calls_of("tr") if id(call) in early) == []


def _is_for_programmers(node):
    if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        return not ast.unparse(node.exc.func).startswith("Refusal")
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) or ast.unparse(node).startswith(("log.", "logging."))
    return False


@pytest.mark.slow
def test_no_sentence_bypasses_the_catalogue():
    """This reaches the rare messages, which no test in the pseudo-language brings up."""
    extracted = {id(template) for _, call in calls() for template in template_arguments(call)}
    sentences = []
    for path, tree in source_trees().items():
        if path.name in ("testing.py", "extract_messages.py"):  # Their readers are programmers.
            continue
        waiting = [tree]
        while waiting:
            node = waiting.pop()
            is_option = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Field"
            if id(node) in extracted or is_option or _is_for_programmers(node):
                continue
            waiting += ast.iter_child_nodes(node)
            text = str(node.value) if isinstance(node, ast.Constant) else ""
            is_citation = re.search(r"\(\d{4}\)", text)
            if re.search(r"\b[a-z]+ [a-z]+[.?]( |$)", text) and not is_citation:
                sentences.append((path, node))
    assert places(sentences) == []


PLUGIN = '''
from pydantic import Field

from balancer_gui.api import Change, Message, Refusal, Resampler, hookimpl


class Idle(Resampler):
    """Does nothing."""

    id = "idle"
    title = "Idle"

    give_up: bool = Field(default=False, description="Refuse at once.")

    def resample(self, rows, context):
        if self.give_up:
            raise Refusal("It gave up.")
        context.warn(Message("It saw {count:# row|# rows}.", count=len(rows)))
        return Change()


@hookimpl
def balancer_resamplers():
    return [Idle]
'''


@pytest.mark.slow
def test_a_plugin_brings_its_own_catalogue(plugin_folder, balancer, tmp_path, monkeypatch):
    def run(*command):
        subprocess.run([sys.executable, "-m", *command], cwd=plugin_folder, check=True, capture_output=True)

    monkeypatch.setattr(languages, "_catalogues", list(languages._catalogues))
    (plugin_folder / "my_methods.py").write_text(PLUGIN)
    run("balancer_gui.extract_messages", "my_methods", "-o", "my_methods.pot")
    babel = ("babel.messages.frontend",)
    run(*babel, "init", "-i", "my_methods.pot", "-d", "locale", "-D", "my_methods", "-l", "de")
    path = plugin_folder / "locale" / "de" / "LC_MESSAGES" / "my_methods.po"
    text = path.read_text(encoding="utf-8")
    assert {"Does nothing.", "Give up", "Refuse at once."} <= set(re.findall('msgid "(.+)"', text))
    translations = {
        "Idle": "Leerlauf",
        "It gave up.": "Es gab auf.",
        "It saw {count:# row|# rows}.": "Es sah {count:# Zeile|# Zeilen}.",
    }
    for template, translation in translations.items():
        text = text.replace(f'msgid "{template}"\nmsgstr ""', f'msgid "{template}"\nmsgstr "{translation}"')
    path.write_text(text, encoding="utf-8")
    run(*babel, "compile", "-d", "locale", "-D", "my_methods")

    (tmp_path / "t.csv").write_text("x,label\n" + "1.5,a\n2.5,a\n3.5,b\n" * 10)
    line = ("run", tmp_path / "t.csv", "-o", tmp_path / "out.csv", "--step", "idle")
    with using_language("de"):
        assert "Leerlauf: Es sah 30 Zeilen." in balancer(*line).err
        assert "Leerlauf: Es gab auf." in balancer(*line, "give_up=true", status=1).err
    assert "Idle: It saw 30 rows." in balancer(*line).err
