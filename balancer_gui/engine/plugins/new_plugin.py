"""Writes a small working plugin package, for an author to start from."""

import keyword
import re
from pathlib import Path

import jinja2

import balancer_resources

from ...messages import Message, Refusal
from ...tables.writing.atomic_files import all_or_none, atomic_write
from ...version import __version__
from .installed.import_path import is_own_module

_TEMPLATES = Path(balancer_resources.__file__).parent / "new_plugin"
_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "methods.py": "{module}/__init__.py",
    "messages.pot": "{module}/locale/{module}.pot",
    "test_methods.py": "tests/test_{module}.py",
}
"""This gives each template's place in the new folder."""


def write_new_plugin(folder: Path) -> None:
    """The folder's name is the plugin's."""
    name = folder.name
    module = name.lower().replace("-", "_")
    if not re.fullmatch(r"[a-z]([a-z0-9_]{0,48}[a-z0-9])?", module) or not name.isascii():
        template = Message(
            "{name!q} cannot be a plugin's name. Use up to 50 English letters, digits and hyphens, "
            "and start with a letter, as in my-methods."
        )
        raise Refusal.of("bad_plugin_name", template, name=name)
    if keyword.iskeyword(module) or is_own_module(module):
        template = Message("Python or one of its libraries already uses the name {name!q}. Choose another.")
        raise Refusal.of("bad_plugin_name", template, name=name)
    values = {"name": name, "module": module, "balancer": __version__}
    try:
        if folder.exists() and any(folder.iterdir()):
            template = Message("The folder '{folder}' is not empty. Choose another name.")
            raise Refusal.of("folder_exists", template, folder=str(folder))
        with all_or_none():
            for source, place in _FILES.items():
                text = (_TEMPLATES / f"{source}.jinja").read_text("utf-8")
                path = folder / place.format(module=module)
                path.parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(path) as file:
                    file.write(jinja2.Template(text, keep_trailing_newline=True).render(values).encode())
    except OSError as error:
        template = Message("Cannot create the folder {folder}: {reason}. Choose another name or place.")
        raise Refusal.of("write_failed", template, folder=str(folder), reason=error.strerror) from None
