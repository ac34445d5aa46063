"""What is promised to keep working. Lines may be added to the list, and never changed or removed."""

import dataclasses
import enum
import inspect
import json

import balancer_gui
from balancer_gui import api
from balancer_gui.cli.arguments import parser
from balancer_gui.engine.recipes.recipe_file import _File
from tests.support import DATA, built_ins


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    public = [one for one in parameters if not one.name.startswith("_")]
    plain = (int, float, str, tuple, type(None), type(inspect.Parameter.empty))
    shown = [
        one.replace(annotation=one.empty, default=one.default if isinstance(one.default, plain) else ...)
        for one in public
    ]
    return str(inspect.Signature(shown))


def members(name, kind):
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{member.name}" for member in kind)
        return
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(kind) if field.name[0] != "_")
    for base in kind.__mro__:
        if base.__module__.startswith("balancer_gui"):
            for member in {*vars(base), *vars(base).get("__annotations__", ())}:
                if not member.startswith(("_", "model_")):
                    value = getattr(base, member, None)
                    is_method = inspect.isfunction(value) or inspect.ismethod(value)
                    yield f"{name}.{member}{signature(value) if is_method else ''}"


def surface():
    for module in (balancer_gui, api):
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            yield name + (signature(value) if inspect.isfunction(value) else "")
            if inspect.isclass(value):
                yield from members(name, value)
    for command, flags in parser()._subparsers._group_actions[0].choices.items():
        yield from (
            f"balancer {command} {flag}" for action in flags._actions for flag in action.option_strings
        )
    for entry in built_ins().entries.values():
        yield f"{entry.kind} {entry.id}"
        for option in entry.options:
            yield f"{entry.kind} {entry.id} {option.name}={json.dumps(option.default)}"
            yield from (f"{entry.kind} {entry.id} {option.name} may be {choice}" for choice in option.choices)
        if entry.kind == "normaliser":
            yield from (f"{entry.kind} {entry.id} learns {name}" for name in entry.method.learns.model_fields)
    schema = _File.model_json_schema()
    for part, definition in {"recipe": schema, **schema["$defs"]}.items():
        yield from (f"format {part.strip('_')}.{key}" for key in definition.get("properties", ()))


def test_the_public_surface_is_the_listed_one():
    assert set(surface()) == set((DATA / "public-surface.txt").read_text().splitlines())
