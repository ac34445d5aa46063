"""Lists the example tables that come with Balancer, each with the steps that it is opened with."""

from dataclasses import dataclass
from pathlib import Path

from ...engine.recipes.spec import RecipeSpec, Step
from ...messages import Message
from ...tables.reading.table_input import TableInput
from ..theme import RESOURCES

EXAMPLES_FOLDER = Path(str(RESOURCES / "examples"))


@dataclass(frozen=True)
class Example:
    title: Message
    description: Message
    path: Path
    recipe: RecipeSpec


_SMOTE = Step(method="smote", options={"amount": "100%", "k": 2, "placement": "box", "distance": "raw"})
EXAMPLES = (
    Example(
        Message("Two classes"),
        Message("SMOTE adds synthetic rows to class B. Click one to see where it came from."),
        EXAMPLES_FOLDER / "two-classes.csv",
        RecipeSpec(steps=(_SMOTE,)),
    ),
    Example(
        Message("Height and salary"),
        Message("Salary has a much larger scale than height. Min-max gives both the same scale."),
        EXAMPLES_FOLDER / "height-salary.csv",
        RecipeSpec(steps=(Step(method="min_max"),)),
    ),
    Example(
        Message("One outlier"),
        Message("One height of 300 distorts min-max scaling. Follow the advice to fix it."),
        EXAMPLES_FOLDER / "height-salary-outlier.csv",
        RecipeSpec(steps=(Step(method="min_max"),)),
    ),
    Example(
        Message("Gym members (invented)"),
        Message("Prepare a table with categories and missing values, and predict who leaves the gym."),
        EXAMPLES_FOLDER / "gym-members-invented.csv",
        RecipeSpec(),
    ),
)


def usual_recipe(table_input: TableInput) -> RecipeSpec:
    """Return the recipe that a table starts with: an example's own steps, or none."""
    return next((example.recipe for example in EXAMPLES if example.path == table_input.path), RecipeSpec())
