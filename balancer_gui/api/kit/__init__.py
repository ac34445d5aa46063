"""The test kit: one call that holds any method to the plugin contract."""

from ..declaration import checked_declaration
from ..normalising.normaliser import Normaliser
from ..resampling.resampler import Resampler
from .normaliser_trials import normaliser_trials
from .resampler_trials import resampler_trials
from .trials import faults_in


def check_method(method: Resampler | Normaliser) -> None:
    """Run a method, with its options set, on small ordinary and awkward tables.

    Raises AssertionError with every broken rule. Refusing a table is no fault, but refusing all of them is.
    """
    if not isinstance(method, Resampler | Normaliser):
        raise TypeError("Give check_method a method with its options set, such as check_method(MyMethod()).")
    try:
        checked_declaration(type(method), Resampler if isinstance(method, Resampler) else Normaliser)
    except TypeError as fault:
        faults = [f"declaration: {fault}"]
    else:
        faults = faults_in(
            resampler_trials(method) if isinstance(method, Resampler) else normaliser_trials(method)
        )
    if faults:
        raise AssertionError("\n- ".join([f"{type(method).__name__} breaks the plugin contract:", *faults]))
