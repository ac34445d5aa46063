"""Checks that Python code that was written against a listed name or signature still works."""

import dataclasses
import pkgutil
from inspect import Parameter, signature

_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


def break_in(line):
    """Return why a line such as `package.Class.method(self, a, *, b=1)` no longer holds, or None.

    A default of `...` stands for any default.
    """
    name, bracket, parameters = line.partition("(")
    owner, _, member = name.rpartition(".")
    try:
        owner = pkgutil.resolve_name(owner)
        if not bracket and member in _declared(owner):
            return None
        value = getattr(owner, member)
    except (AttributeError, ImportError):
        return "the name is gone"
    if not bracket:
        return None
    return _break_in_call(signature(eval(f"lambda {parameters[:-1]}: None")), value)


def _declared(owner):
    """Return the members that only instances or subclasses give a value."""
    fields = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
    of_a_model = [*getattr(owner, "model_fields", ()), *getattr(owner, "__class_vars__", ())]
    return {field.name for field in fields}.union(of_a_model)


def _break_in_call(old, function):
    if not callable(function):
        return "it cannot be called"
    new = signature(function)
    listed = list(old.parameters.values())
    for given in (listed, [parameter for parameter in listed if parameter.default is Parameter.empty]):
        by_position = [parameter.name for parameter in given if parameter.kind in _BY_POSITION]
        for leading in (by_position, []):
            keywords = {
                parameter.name: parameter.name for parameter in given if parameter.name not in leading
            }
            try:
                bound = new.bind(*leading, **keywords).arguments
            except TypeError as error:
                return f"an old call fails: {error}"
            if moved := [
                parameter.name for parameter in given if bound.get(parameter.name) != parameter.name
            ]:
                return f"'{moved[0]}' no longer reaches its parameter"
    for parameter in listed:
        default = new.parameters[parameter.name].default
        if parameter.default not in (Parameter.empty, ...) and repr(default) != repr(parameter.default):
            return f"the default of '{parameter.name}' is now {default!r}"
    return None
