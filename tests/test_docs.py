"""The manual's commands run, its links lead somewhere, and its guide names controls that exist."""

import re
import shlex
import shutil
import subprocess
import sys
from functools import cache
from string import Formatter
from urllib.parse import unquote

import pandas as pd
import pytest

from balancer_gui.languages import ENGLISH, translate
from balancer_gui.ui.actions.example_files import copy_example_files
from balancer_gui.ui.dialogs.manual_dialog import CONTRIBUTOR_PAGES, GUIDE_PAGES, REFERENCE_PAGES, anchor_of
from tests import pseudo_language
from tests.support import GYM, ROOT
from tests.tickets import CUSTOMERS, PLANS, TICKETS

DOCS = ROOT / "docs"
OTHER_PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
GUIDES = {ENGLISH: DOCS / "guide"} | {path.name.removeprefix("guide-"): path for path in DOCS.glob("guide-*")}
EVERY_PAGE = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("balancer ")]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("members.csv", "new-members.csv"):
        shutil.copy(GYM, name)
    gym = pd.read_csv(GYM)
    gym[:100].to_csv("jan.csv", index=False)
    gym[100:200].to_csv("feb.csv", index=False)
    gym[200:300].to_excel("mar.xlsx", index=False, engine="xlsxwriter")
    shutil.copy("mar.xlsx", "year.xlsx")
    payments = TICKETS.set_axis(["card", "paid_at", "amount", "fraud"], axis=1)
    tables = {"customers": CUSTOMERS, "new-customers": CUSTOMERS, "plans": PLANS, "tickets": TICKETS}
    for name, table in (tables | {"payments": payments[:400], "new-payments": payments[400:]}).items():
        table.to_csv(f"{name}.csv", index=False)


# The page on plugins has a test of its own, which first installs what its commands use.
@pytest.mark.parametrize(
    "page", [p for p in OTHER_PAGES if commands(p) and "plugin" not in p.name], ids=lambda p: p.name
)
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")
def test_a_pages_commands_and_code_run_in_order(page, desk, balancer, qapp):
    for arguments in commands(page):
        balancer(*arguments)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    if page.name == "recipes.md":
        members = pd.read_csv("members.csv")
        pd.testing.assert_frame_equal(pd.read_csv("original.csv"), members)
        assert names["original"]["spent"].tolist() == members["spent"][:100].tolist()
        assert pd.read_parquet("scaled")["spent"].tolist() == pd.read_csv("scaled.csv")["spent"].tolist()


def test_ci_runs_the_readmes_test_command():
    (command,) = [block.strip() for block in blocks(ROOT / "README.md", "sh") if "pytest" in block]
    assert command in (ROOT / ".ci" / "run").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("language", sorted(GUIDES))
def test_the_guides_commands_run_in_order_on_the_example_files(
    language, balancer, qapp, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    copy_example_files(tmp_path)
    for name in GUIDE_PAGES:
        for arguments in commands(GUIDES[language] / f"{name}.md"):
            balancer(*arguments)
    sizes = {"members-balanced.csv": 2914, "members-balanced-test.csv": 400, "members-export.csv": 2500}
    assert {name: len(pd.read_csv(name)) for name in sizes} == sizes
    combined = pd.read_csv("with-visits.csv")
    assert combined["satisfaction"].isna().sum() == 200
    assert combined.loc[0, ["visits_count", "visits_days_since", "visits_mean_minutes"]].tolist() == [
        2,
        18,
        48,
    ]
    riskiest = pd.read_excel("call-list.xlsx", engine="calamine", dtype={"member_id": str}).iloc[0]
    assert riskiest["member_id"] == "03027"
    assert riskiest["_risk"] == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize("language", sorted(GUIDES.keys() - {ENGLISH}))
def test_a_translated_guide_has_the_same_commands(language):
    for name in GUIDE_PAGES:
        assert blocks(GUIDES[language] / f"{name}.md", "sh") == blocks(GUIDES[ENGLISH] / f"{name}.md", "sh")


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def links(page):
    """Return the file and the anchor of each link or picture that is not on the web."""
    found = [unquote(link).partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", prose(page))]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in found]


def anchors(page):
    return {anchor_of(heading) for heading in re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)}


@pytest.mark.parametrize("page", EVERY_PAGE, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    assert [path for path, _ in links(page) if not path.exists()] == []
    assert [
        (path.name, anchor) for path, anchor in links(page) if anchor and anchor not in anchors(path)
    ] == []


def test_help_lists_every_page():
    assert {*REFERENCE_PAGES, *CONTRIBUTOR_PAGES} == {page.stem for page in DOCS.glob("*.md")}
    for folder in GUIDES.values():
        assert set(GUIDE_PAGES) == {page.stem for page in folder.glob("*.md")}


def without_marks(text):
    return text.replace("&", "").removesuffix("…")


def pattern_of(template):
    """A placeholder stands for one word or number, or else "{first} and {last}" would match too much."""
    pieces = []
    for literal, name, spec, _ in Formatter().parse(template):
        pieces.append(re.escape(literal))
        if name is not None and "|" in spec:
            forms = (pattern_of(form.replace("#", "{count}")) for form in spec.split("|"))
            pieces.append(f"(?:{'|'.join(forms)})")
        elif name is not None:
            pieces.append(r"\S+")
    return "".join(pieces)


@cache
def catalogue(language):
    return {without_marks(translate(template, language)) for template in pseudo_language.templates()}


def unknown_controls(text, language):
    """Return the bold names that are not texts of the window in this language."""
    texts = catalogue(language)
    patterns = [pattern_of(template) for template in texts if re.search(r"\{\w+[!:}]", template)]
    paths = [" ".join(bold.split()) for bold in re.findall(r"\*\*(.+?)\*\*", text, re.DOTALL)]
    names = [without_marks(name) for path in paths for name in path.split(" > ")]
    return [
        name
        for name in names
        if name not in texts and not any(re.fullmatch(pattern, name) for pattern in patterns)
    ]


@pytest.mark.parametrize("language", sorted(GUIDES))
def test_every_bold_name_in_the_guide_is_a_text_of_the_window(language):
    unknown = {page.name: unknown_controls(prose(page), language) for page in GUIDES[language].glob("*.md")}
    assert {name: controls for name, controls in unknown.items() if controls} == {}


def test_a_wrong_or_untranslated_name_is_noticed():
    text = "**File > Open…**, **Compare 22 methods**, **Drop age**, **File > Open it**, **Compare all**"
    assert unknown_controls(text, ENGLISH) == ["Open it", "Compare all"]
    translated = pseudo_language.pseudo_translation("Balance")
    assert unknown_controls(f"**{translated}** and **Balance**", pseudo_language.install()) == ["Balance"]


def pictures_in(folder):
    return {file.relative_to(folder) for file in folder.rglob("*.png")}


def test_every_picture_is_shown_and_a_guide_shows_those_of_its_language():
    pictures = (DOCS / "pictures").resolve()
    shown = {page: {path for path, _ in links(page) if path.suffix == ".png"} for page in EVERY_PAGE}
    assert set().union(*shown.values()) == set(pictures.rglob("*.png"))
    for language, guide in GUIDES.items():
        folders = {path.parent for page in guide.glob("*.md") for path in shown[page]}
        assert folders == {pictures if language == ENGLISH else pictures / language}


@pytest.mark.slow
def test_the_script_makes_every_picture(tmp_path):
    subprocess.run([sys.executable, DOCS / "make_pictures.py", tmp_path], check=True)
    assert pictures_in(tmp_path) == pictures_in(DOCS / "pictures")
