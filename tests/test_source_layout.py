"""What keeps the source easy to find one's way in."""

import ast
from collections import Counter

from tests.support import ROOT

SOURCES = sorted((ROOT / "balancer_gui").rglob("*.py"))
TREES = {path: ast.parse(path.read_text("utf-8")) for path in SOURCES}


def repeated(names):
    return sorted(name for name, count in Counter(names).items() if count > 1)


def test_no_two_files_or_classes_share_a_name():
    assert repeated(path.name for path in SOURCES if path.name != "__init__.py") == []
    classes = [node for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    assert repeated(node.name for node in classes) == []


def test_no_folder_is_a_heap():
    sizes = Counter(path.parent for path in SOURCES if path.name != "__init__.py")
    assert [folder for folder, size in sizes.items() if size > 14] == []
