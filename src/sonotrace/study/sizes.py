"""How much of the study to run."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sonotrace.training.recipe import RECIPES, Recipe


@dataclass(frozen=True)
class Size:
    """A budget, which every method gets alike.

    Attributes:
        name: As `--size` takes it.
        source_folds: The most folds to run on the data set that the zero-shot models learn from.
        other_folds: The same for the smaller sets.
        seeds: How many seeds to run on each fold.
        changes: Recipe fields that are set in every run.
        locator_changes: Fields that are set after those, for the shared locator.
        shrinks_paper: Whether the `paper` recipe gets the others' side and schedule.
    """

    name: str
    source_folds: int
    other_folds: int
    seeds: int = 1
    changes: Mapping[str, object] = field(default_factory=dict)
    locator_changes: Mapping[str, object] = field(default_factory=dict)
    shrinks_paper: bool = True


def changed(recipe: Recipe, **changes: object) -> Recipe:
    """Return a recipe with some fields changed, and checked again."""
    return Recipe.model_validate(dict(recipe) | changes)


_DEMO = {name: value for name, value in RECIPES["demo"] if value != getattr(Recipe(), name)}

SIZES = {
    "smoke": Size(
        "smoke",
        source_folds=1,
        other_folds=1,
        changes=_DEMO | {"encoder_weights": None, "epochs": 1, "least_steps": 3, "batch": 8},
        locator_changes={"least_steps": 120},
    ),
    "cpu": Size("cpu", source_folds=3, other_folds=5),
    "full": Size(
        "full", source_folds=5, other_folds=5, seeds=3, changes={"side": 224}, shrinks_paper=False
    ),
}
