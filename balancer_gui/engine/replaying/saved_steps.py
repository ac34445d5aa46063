"""A recipe file's steps, made ready to be applied."""

from dataclasses import dataclass, field, replace

from ...api.context import Context
from ...messages import Note, Refusal, Tally, as_note
from ..plugins.catalogue import Catalogue, Entry
from ..plugins.faults import calling_plugin
from ..recipes.recipe_file import SavedRecipe, StoredFit
from ..recipes.spec import Step
from ..result import FittedStep
from ..stages.stage import Stage
from ..steps.contract import Fitted, Reach

_FIT_AGAIN = "Run the recipe on its training table, and save it again."


@dataclass(frozen=True, eq=False)
class SavedStep(FittedStep):
    number: int
    title: str
    optional: frozenset[str] = frozenset()
    """The columns that a file may lack here: the target, and those that this step or a later one drops."""
    tally: Tally = field(default_factory=Tally)

    def fitted_for(self, stage: Stage) -> Fitted:
        return self.adapter.without(self.fitted, self.optional - stage.columns.keys())

    def add_note(self, note: Note) -> None:
        self.tally.add(replace(note, step=self.title))

    def context(self) -> Context:
        return Context(warn=lambda text: self.add_note(as_note(text)))


def saved_steps(saved: SavedRecipe, catalogue: Catalogue) -> list[SavedStep]:
    """Those that reach other rows than the training rows. The others' plugins need not be installed."""
    steps = []
    for number, (step, stored) in enumerate(zip(saved.recipe.steps, saved.fitted, strict=True), 1):
        is_only_for_training = saved.has_run and stored is None and catalogue.find(step) is None
        if not step.enabled or is_only_for_training:
            continue
        if (entry := catalogue.entry_for(step)).traits.reach is not Reach.TRAINING:
            steps.append(_restored(number, entry, step, stored))
    optional: frozenset[str] = frozenset()
    for at, one in reversed(list(enumerate(steps))):
        with calling_plugin(one.plugin):
            if optional and (new_names := one.adapter.new_names(one.fitted)):
                renamed = [old for old, new in new_names.items() if new in optional]
                optional = optional.difference(new_names.values(), new_names).union(renamed)
            steps[at] = replace(one, optional=optional.union(one.adapter.optional_columns(one.fitted)))
        if one.adapter.reach is Reach.EVERY_ROW:
            optional = steps[at].optional
    return steps


def _restored(number: int, entry: Entry, step: Step, stored: StoredFit | None) -> SavedStep:
    which = f"Step {number}, {entry.title} ({entry.id}),"
    if stored is None:
        raise Refusal(f"{which} has no fitted numbers. {_FIT_AGAIN}")
    with calling_plugin(entry.plugin):
        adapter = entry.adapter(step.options)
        try:
            fitted = adapter.restored(stored)
        except ValueError:
            raise Refusal(f"{which} has damaged fitted numbers. {_FIT_AGAIN}") from None
    return SavedStep(adapter, fitted, entry.plugin, number, str(entry.title))
