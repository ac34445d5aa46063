"""The controls above the table and the distributions fit a small window in a longer language."""

import pytest

from balancer_gui.languages import using_language
from balancer_gui.ui.views.distributions_view import DistributionsView
from balancer_gui.ui.views.table_view import TableView
from tests import pseudo_language


@pytest.mark.slow
@pytest.mark.parametrize("view_type", [TableView, DistributionsView])
def test_the_controls_fit_900_pixels(two_classes, view_type):
    with using_language(pseudo_language.install()):
        view = view_type(two_classes.document)
        view.setParent(two_classes.window)
        view.show()
        view.show_result(two_classes.result)
        two_classes.settle()
    assert view.layout().itemAt(0).sizeHint().width() <= 900
    assert view.minimumSizeHint().width() <= 900
