"""The manual's commands run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from balancer_gui.ui.dialogs.manual_dialog import PAGES
from tests.support import GYM, ROOT
from tests.tickets import CUSTOMERS, PLANS, TICKETS

DOCS = ROOT / "docs"
EVERY_PAGE = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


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
    "page", [p for p in EVERY_PAGE if commands(p) and "plugin" not in p.name], ids=lambda p: p.name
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


@pytest.mark.parametrize("page", EVERY_PAGE, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_help_lists_every_page():
    assert set(PAGES) == {page.stem for page in DOCS.glob("*.md")}


@pytest.mark.slow
def test_the_script_makes_every_picture(tmp_path):
    subprocess.run([sys.executable, DOCS / "make_pictures.py", tmp_path], check=True)
    assert {file.name for file in tmp_path.iterdir()} == {file.name for file in (DOCS / "pictures").iterdir()}
