"""The test kit: one call that holds any method to the plugin contract."""

from pathlib import Path

from ..declaration import checked_declaration
from ..formats.file_format import FileFormat, checked_format
from ..method import Method
from . import model_checks, normaliser_checks, preparer_checks, resampler_checks  # noqa: F401
from .format_checks import format_trials
from .rules import faults_in, trials_for


def check_method(method: Method, *examples: Path) -> None:
    """Run a method, with its options set, on small ordinary and awkward tables.

    A file format also reads the `examples`, whole and cut short.
    Raises AssertionError with every broken rule. Refusing a table is no fault, but refusing all of them is.
    """
    base = next(
        (kind for kind in trials_for.registry if kind is not object and isinstance(method, kind)), None
    )
    if base is None:
        raise TypeError("Give check_method a method with its options set, such as check_method(MyMethod()).")
    try:
        checked_format(type(method)) if base is FileFormat else checked_declaration(type(method), base)
    except TypeError as fault:
        faults = [f"declaration: {fault}"]
    else:
        faults = faults_in(
            format_trials(method, examples) if isinstance(method, FileFormat) else trials_for(method)
        )
    if faults:
        raise AssertionError("\n- ".join([f"{type(method).__name__} breaks the plugin contract:", *faults]))
