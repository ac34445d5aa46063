"""Methods are found by their English names in any language, and by their translated ones."""

from functools import partial

from balancer_gui.engine.plugins.method_search import fit_of_method
from balancer_gui.languages import using_language
from tests import pseudo_language
from tests.support import built_ins


def test_each_method_is_found_by_its_english_title_and_by_its_translation():
    entries = list(built_ins().entries.values())
    with using_language(pseudo_language.install()):
        for entry in entries:
            assert str(entry.title) != entry.title.english
            for title in (entry.title.english, str(entry.title)):
                assert max(entries, key=partial(fit_of_method, title)) is entry
