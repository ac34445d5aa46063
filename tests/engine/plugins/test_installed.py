"""Adding, updating and removing plugins, through `balancer plugins`."""

import gettext
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from babel.messages import pofile
from hypothesis import given
from hypothesis import strategies as st

from balancer_gui.api import Refusal
from balancer_gui.engine.plugins.installed.wheels import Wheel
from balancer_gui.engine.preferences import Preferences
from tests.support import TWO_CLASSES
from tests.wheels import library_wheel, method, plugin_wheel, wheel

USES_SIZES = {"amount": "sizes.SIZE", "imports": "import sizes", "requires": ["sizes>=1"]}


@pytest.fixture
def shift(balancer, tmp_path):
    """Runs a plugin's method, and returns how much it added."""

    def run(method_id="shift"):
        balancer("run", TWO_CLASSES, "-o", tmp_path / "out.csv", "--step", method_id)
        return round((pd.read_csv(tmp_path / "out.csv")["X"] - pd.read_csv(TWO_CLASSES)["X"]).mean())

    return run


@pytest.fixture
def third_parties(balancer):
    def listed():
        plugins = json.loads(balancer("plugins", "list", "--json").out)
        return {plugin["name"]: plugin for plugin in plugins if not plugin["built_in"]}

    return listed


def unpacked(plugin_folder):
    return sorted(path.name.rpartition("-")[0] for path in plugin_folder.glob("packages/*-*"))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {path: path.read_bytes() for path in files if path.suffix != ".pyc"}


def test_a_plugin_and_its_library_are_added_updated_and_removed(
    balancer, shift, third_parties, plugin_folder, tmp_path
):
    said = balancer("plugins", "add", plugin_wheel(tmp_path, **USES_SIZES), library_wheel(tmp_path)).err
    for part in ("shifts 1.0", "Author: A team", "Adds <b>one</b>.", "sizes 1.0", "with your rights"):
        assert part in said
    assert shift() == 10
    assert third_parties()["shifts"]["methods"] == ["shift"]
    assert "shifts 1.0 A team On 1 Adds" in " ".join(balancer("plugins", "list").out.split())

    newer = plugin_wheel(tmp_path, "1.10", **USES_SIZES | {"amount": "2 * sizes.SIZE"})
    assert "It replaces shifts 1.0." in balancer("plugins", "add", newer).err
    assert shift() == 20
    balancer("plugins", "add", library_wheel(tmp_path, "2.0", size=11))
    assert shift() == 22
    assert unpacked(plugin_folder) == ["shifts-1.10", "sizes-2.0"]

    balancer("plugins", "remove", "shifts")
    assert third_parties() == {}
    assert unpacked(plugin_folder) == []
    assert "sizes" not in sys.modules


def test_adding_runs_no_code_and_asks_on_a_terminal(balancer, third_parties, tmp_path, monkeypatch):
    marks = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    (file := tmp_path / "mine.py").write_text(method(imports=marks, method_id="mine"))
    files = [file, plugin_wheel(tmp_path, imports=marks)]
    monkeypatch.setattr(sys, "stdin", typed := io.StringIO("\nyes\n"))
    typed.isatty = lambda: True
    balancer("plugins", "add", *files, status=1)
    assert third_parties() == {}
    balancer("plugins", "add", *files)
    assert not (tmp_path / "ran").exists()
    assert set(third_parties()) == {"mine.py", "shifts"}
    assert (tmp_path / "ran").exists()


def test_a_single_file_can_have_libraries_and_a_second_download_updates_it(
    balancer, shift, third_parties, plugin_folder, tmp_path
):
    code = '"""Moves it."""\n__version__ = "1"\n__author__ = "A team"' + method("sizes.SIZE", "import sizes")
    (file := tmp_path / "mine.py").write_text(code)
    assert "'mine.py 1' needs the library 'sizes'" in balancer("plugins", "add", file, status=1).err
    library = library_wheel(tmp_path)
    balancer("plugins", "add", file, library.rename(library.with_stem(f"{library.stem} (1)")))
    assert shift() == 10
    (file := tmp_path / "mine (2).py").write_text(code.replace('"1"', '"2"').replace("values +", "values -"))
    balancer("plugins", "add", file)
    assert shift() == -10
    (plugin,) = third_parties().values()
    assert [plugin[key] for key in ("version", "author", "description")] == ["2", "A team", "Moves it."]
    balancer("plugins", "remove", "mine")
    assert (third_parties(), unpacked(plugin_folder)) == ({}, [])


def renamed(path):
    return path.rename(path.with_name("new.whl"))


def written(path, content):
    path.write_bytes(content)
    return path


def second(folder, **changes):
    return plugin_wheel(folder, "2.0", 2, **changes)


REFUSED = {
    "missing libraries": (lambda at: [second(at, requires=["aa>=2", "bb"])], "libraries 'aa>=2' and 'bb'"),
    "a library's library": (
        lambda at: [second(at, requires=["sizes"]), library_wheel(at, requires=["aa"])],
        "needs the library 'aa'",
    ),
    "an extra's library": (
        lambda at: [second(at, requires=["sizes[x]"]), library_wheel(at, requires=["aa; extra == 'x'"])],
        "needs the library 'aa'",
    ),
    "another system": (lambda at: [second(at, tag="cp27-cp27m-win32")], "made for another system"),
    "a library for another system": (
        lambda at: [second(at, requires=["sizes"]), library_wheel(at, tag="cp27-cp27m-win32")],
        "'sizes 1.0' is made for another system",
    ),
    "another Python": (lambda at: [second(at, extra="Requires-Python: >=4")], "another version of Python"),
    "a later Balancer": (lambda at: [second(at, requires=["balancer_gui>=99"])], "Update Balancer"),
    "a later api": (
        lambda at: [written(at / "a.py", b"from balancer_gui.api import Unheard")],
        "needs a later version of Balancer",
    ),
    "another numpy": (
        lambda at: [second(at, requires=["numpy>=99"]), library_wheel(at, "99", name="numpy")],
        f"Balancer uses version {np.__version__} and cannot replace it",
    ),
    "numpy inside": (lambda at: [second(at, files={"numpy/__init__.py": ""})], "contains 'numpy'"),
    "a standard module inside": (lambda at: [second(at, files={"json.py": ""})], "contains 'json'"),
    "a plugin called numpy": (lambda at: [plugin_wheel(at, "99", name="numpy")], "already installed"),
    "a built-in's name": (lambda at: [second(at, plugin="built-in-models")], "both use the name"),
    "another plugin's module": (
        lambda at: [plugin_wheel(at, name="others", files={"shifts.py": ""})],
        "both use the name 'shifts'",
    ),
    "a parent folder": (lambda at: [second(at, files={"../../a.py": ""})], "outside its own folder"),
    "an absolute path": (lambda at: [second(at, files={f"{at.as_posix()}/a.py": ""})], "outside its own"),
    "a script outside": (
        lambda at: [
            second(
                at,
                plugin=None,
                files={
                    "shifts-2.0.dist-info/entry_points.txt": "[balancer_gui]\nshifts = shifts\n"
                    "[console_scripts]\n../../../../../a = shifts:main"
                },
            )
        ],
        "damaged",
    ),
    "only a library": (lambda at: [library_wheel(at)], "not a plugin"),
    "a table": (lambda at: [TWO_CLASSES], "ends in .whl or .py"),
    "no file": (lambda at: [at / "absent.whl"], "Cannot open 'absent.whl'"),
    "cut short": (lambda at: [written(second(at), second(at).read_bytes()[:-30])], "damaged"),
    "renamed": (lambda at: [renamed(second(at))], "was renamed"),
    "a malformed need": (lambda at: [second(at, requires=["a >>> 1"])], "damaged"),
    "not Python": (lambda at: [written(at / "a.py", b"<html>")], "not valid Python"),
}


@pytest.mark.parametrize(("files", "reason"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_work_is_refused_and_changes_nothing(files, reason, balancer, own_home, tmp_path):
    balancer("plugins", "add", plugin_wheel(tmp_path))
    chosen = files(tmp_path)
    before = contents(own_home) | contents(tmp_path)
    assert reason in balancer("plugins", "add", *chosen, status=1).err
    assert contents(own_home) | contents(tmp_path) == before


@given(st.data())
def test_a_damaged_wheel_is_refused_or_has_the_same_files(tmp_path_factory, data):
    path = plugin_wheel(tmp_path_factory.mktemp("wheel"))
    damaged = bytearray(path.read_bytes())
    damaged[data.draw(st.integers(0, len(damaged) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        folder = Wheel.of(path.name, bytes(damaged)).unpack(path.parent)
    except Refusal as refusal:
        assert refusal.kind.startswith(("wheel_", "plugin_too_large"))  # noqa: PT017
    else:
        assert (folder / "shifts/__init__.py").read_bytes() == zipfile.ZipFile(path).read(
            "shifts/__init__.py"
        )


def test_only_the_newest_wheels_that_suit_and_are_needed_are_installed(
    balancer, shift, plugin_folder, tmp_path
):
    needs = USES_SIZES | {"requires": ["sizes", "numpy", "absent; python_version < '3'"]}
    files = [
        *(plugin_wheel(tmp_path, version, **needs) for version in ("1.10", "1.9")),
        *(library_wheel(tmp_path, tag=tag, size=len(tag)) for tag in ("py3-none-any", "cp27-cp27m-win32")),
        *(library_wheel(tmp_path, "99", name=name) for name in ("numpy", "unused")),
    ]
    assert "Not needed: numpy, unused" in balancer("plugins", "add", *files).err
    assert unpacked(plugin_folder) == ["shifts-1.10", "sizes-1.0"]
    assert shift() == len("py3-none-any")


def test_plugins_share_a_library_and_cannot_break_each_other(balancer, shift, plugin_folder, tmp_path):
    first = plugin_wheel(tmp_path, **USES_SIZES | {"requires": ["sizes<2"]})
    balancer("plugins", "add", first, library_wheel(tmp_path))
    other = plugin_wheel(tmp_path, name="moves", **USES_SIZES)
    said = balancer("plugins", "add", other, library_wheel(tmp_path, "2.0"), status=1).err
    assert "'shifts 1.0' needs sizes <2" in said
    balancer("plugins", "add", other)
    balancer("plugins", "remove", "shifts")
    assert shift("move") == 10
    assert unpacked(plugin_folder) == ["moves-1.0", "sizes-1.0"]


def test_a_recipe_names_its_missing_plugin_and_version_and_installs_nothing(
    balancer, plugin_folder, tmp_path
):
    balancer("plugins", "add", plugin_wheel(tmp_path, "1.5"))
    (plugin_folder / "unrelated.py").write_text("1 / 0")
    run = ("run", TWO_CLASSES, "-o", tmp_path / "out.csv")
    balancer(*run, "--step", "shift", "--step", "min_max", "--save-recipe", recipe := tmp_path / "r.json")
    assert [step.get("plugin_version") for step in json.loads(recipe.read_text())["steps"]] == ["1.5", None]
    Preferences(switched_off_plugins=["shifts"]).save()
    assert "That plugin is switched off" in balancer(*run, "--recipe", recipe, status=1).err
    balancer("plugins", "remove", "shifts")
    said = balancer(*run, "--recipe", recipe, status=1).err
    assert "the plugin 'shifts', version 1.5. That plugin is missing" in said
    assert "unrelated" not in said
    assert unpacked(plugin_folder) == []
    balancer("plugins", "add", plugin_wheel(tmp_path, "2.0"))
    balancer(*run, "--recipe", recipe)


def test_of_two_versions_the_newer_wins_and_a_recipe_keeps_its_own(balancer, shift, plugin_folder, tmp_path):
    (plugin_folder / "a_old.py").write_text(method(9, "__version__ = '1.9'"))
    run = ("run", TWO_CLASSES, "-o", tmp_path / "old.csv")
    balancer(*run, "--step", "shift", "--save-recipe", recipe := tmp_path / "r.json")
    old = (tmp_path / "old.csv").read_bytes()
    (plugin_folder / "b_new.py").write_text(method(10, "__version__ = '1.10'"))
    assert shift() == 10
    assert "Plugin 'a_old.py': Shift is not listed" in balancer(*run, "--recipe", recipe).err
    assert (tmp_path / "old.csv").read_bytes() == old


def test_a_newer_wheel_takes_the_place_of_a_version_from_pip(balancer, shift, tmp_path, monkeypatch):
    zipfile.ZipFile(plugin_wheel(tmp_path, "2.0", 2, name="pipeds")).extractall(tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert shift("piped") == 2
    assert "remove it with pip" in balancer("plugins", "remove", "pipeds", status=1).err
    assert "use pip" in balancer("plugins", "add", plugin_wheel(tmp_path, name="pipeds"), status=1).err
    balancer("plugins", "add", plugin_wheel(tmp_path, "3.0", 3, name="pipeds"))
    assert shift("piped") == 3
    balancer("plugins", "remove", "pipeds")
    assert shift("piped") == 2


def test_a_library_that_is_imported_late_is_named_plainly(balancer, plugin_folder, tmp_path):
    (plugin_folder / "late.py").write_text(method("__import__('absent').SIZE"))
    said = balancer("run", TWO_CLASSES, "-o", tmp_path / "out.csv", "--step", "shift", status=1).err
    assert "'late.py' needs the library 'absent'" in said
    assert "ModuleNotFoundError" not in said


def python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


COMPILED = """
import sys
from balancer_gui.cli import main
for files in (sys.argv[1:3], sys.argv[3:4], sys.argv[4:]):
    main(["plugins", "add", *files])
    main(["plugins", "list"])
"""


@pytest.mark.slow
def test_only_replacing_compiled_code_that_is_in_use_needs_a_restart(shift, plugin_folder, tmp_path):
    from pandas._libs import byteswap as compiled

    files = {f"fast/{Path(compiled.__file__).name}": Path(compiled.__file__).read_bytes()}
    libraries = [wheel(tmp_path, "fast", version, files | {"fast/__init__.py": ""}) for version in ("1", "2")]
    plugins = [
        plugin_wheel(tmp_path, version, version, ["fast"], imports="import fast.byteswap")
        for version in "123"
    ]
    ran = python(COMPILED, plugins[0], libraries[0], plugins[1], plugins[2], libraries[1])
    lines = [" ".join(line.split()) for line in ran.stdout.splitlines() if line.startswith("shifts")]
    states = [line.partition("A team ")[2].partition(" Adds")[0] for line in lines]
    assert states == ["On 1", "On 1", "Needs a restart 0"], ran.stderr
    assert "shifts 3 A team On 1" in " ".join(python(LIST).stdout.split())
    assert unpacked(plugin_folder) == ["fast-2", "shifts-3"]


LIST = "from balancer_gui.cli import main; main(['plugins', 'list'])"
KILLED = """
import os, sys
from balancer_gui.cli import exit_status, main, managing_plugins
left = int(sys.argv[1])

def count(event, values):
    global left
    changes = event in ("os.rename", "os.mkdir", "os.remove", "os.rmdir", "os.link")
    if (changes or (event == "open" and values[2] & 3)) and (left := left - 1) < 0:
        os._exit(9)

sys.dont_write_bytecode = True
sys.addaudithook(count)
sys.exit(main(["plugins", "add", *sys.argv[2:]]))
"""


@pytest.mark.slow
def test_a_kill_at_any_write_leaves_one_whole_version(balancer, shift, plugin_folder, tmp_path):
    old = [plugin_wheel(tmp_path, **USES_SIZES), library_wheel(tmp_path)]
    new = [
        plugin_wheel(tmp_path, "2", **USES_SIZES | {"amount": "-sizes.SIZE"}),
        library_wheel(tmp_path, "2", 20),
    ]
    results = []
    for writes in range(0, 200, 2):
        balancer("plugins", "add", *old)
        assert shift() == 10
        status = python(KILLED, writes, *new).returncode
        results.append(shift())
        assert len(unpacked(plugin_folder)) == 2
        if status != 9:
            break
    assert status == 0
    assert results == sorted(results, reverse=True)
    assert set(results) == {10, -20}
    assert results.count(10) > 5


@pytest.mark.slow
def test_a_new_plugin_passes_its_test_builds_and_installs(balancer, third_parties, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    balancer("plugins", "new", "my-methods")
    monkeypatch.chdir("my-methods")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    template = "my_methods/locale/my_methods.pot"
    for words in (
        "pytest -q",
        "balancer_gui.extract_messages my_methods -o fresh.pot",
        f"babel.messages.frontend init -i {template} -d my_methods/locale -D my_methods -l de",
        "babel.messages.frontend compile -f -d my_methods/locale -D my_methods",
        "hatchling build -t wheel",
    ):
        ran = subprocess.run([sys.executable, "-m", *words.split()], capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr
    given, fresh = (pofile.read_po(io.BytesIO(Path(name).read_bytes())) for name in (template, "fresh.pot"))
    assert {message.id for message in given} == {message.id for message in fresh}
    balancer("plugins", "add", "dist/my_methods-0.1.0-py3-none-any.whl")
    balancer("run", TWO_CLASSES, "-o", "out.csv", "--step", "my_methods_noisy_copies")
    assert len(pd.read_csv("out.csv")) == 24
    assert gettext.find(
        "my_methods", Path(third_parties()["my-methods"]["location"], "my_methods/locale"), ["de"]
    )


@pytest.mark.parametrize("name", ["2nd", "my methods", "ölçek", "json", "numpy", "class", "taken"])
def test_a_new_plugin_needs_a_free_name(name, balancer, tmp_path):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "README.md").write_text("mine")
    assert name in balancer("plugins", "new", tmp_path / name, status=1).err
    assert contents(tmp_path) == {tmp_path / "taken" / "README.md": b"mine"}
