"""Reads what a plugin in a single Python file says about itself, and what it imports, without running it."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .packages import About


@dataclass(frozen=True)
class PluginFile:
    about: About
    code: bytes
    required_modules: frozenset[str] = frozenset()
    """It imports these as it loads, whatever happens."""
    modules: frozenset[str] = frozenset()
    """It may import these, in a function or under a condition too."""
    api_names: frozenset[str] = frozenset()
    """It needs these names from `balancer_gui.api`."""
    mistake: str = ""
    """This says why it is not valid Python."""

    @classmethod
    def of(cls, name: str, code: bytes) -> "PluginFile":
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(code, name)
        except (SyntaxError, ValueError, RecursionError) as error:
            return cls(About(name), code, mistake=str(error))
        texts = {
            ast.unparse(node.targets[0]): str(node.value.value)
            for node in tree.body
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        }
        description = (ast.get_docstring(tree) or "").partition("\n\n")[0]
        api_names = (
            alias.name
            for node in tree.body
            if isinstance(node, ast.ImportFrom) and node.module == "balancer_gui.api"
            for alias in node.names
        )
        return cls(
            About.tidied(name, texts.get("__version__"), texts.get("__author__"), description),
            code,
            frozenset(_imported(tree.body)),
            frozenset(_imported(ast.walk(tree))),
            frozenset(api_names) - {"*"},
        )


def plugin_files(plugin_folder: Path) -> Iterator[PluginFile]:
    for path in sorted(plugin_folder.glob("*.py")):
        if not path.name.startswith("."):
            try:
                yield PluginFile.of(path.name, path.read_bytes())
            except OSError as error:
                yield PluginFile(About(path.name), b"", mistake=str(error))


def _imported(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
