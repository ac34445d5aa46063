from typing import get_args

from balancer_gui.batches.batch import Role
from balancer_gui.edits.formula_writing import DATE_PARTS
from balancer_gui.tables.settings import SEPARATORS, ShownKind
from balancer_gui.ui import titles


def test_the_menus_have_a_title_for_every_identifier():
    assert list(titles.KIND_TITLES) == list(get_args(ShownKind))
    assert list(titles.ROLE_TITLES) == list(get_args(Role))
    assert list(titles.DATE_PART_TITLES) == list(DATE_PARTS)
    assert list(titles.SEPARATOR_TITLES) == list(SEPARATORS.values())
