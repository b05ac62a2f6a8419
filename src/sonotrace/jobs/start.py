"""What `train` and `crossval` start from: a model that is named, a borrowed locator, or neither."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sonotrace.cohort.case import Label
from sonotrace.cohort.loading import LoadedCohort
from sonotrace.errors import SonotraceError
from sonotrace.inference.card import ModelCard, model_folder, ready_made
from sonotrace.jobs.paths import AnyPath
from sonotrace.progress import log
from sonotrace.training.plan import can_locate
from sonotrace.training.recipe import Recipe, read_recipe
from sonotrace.training.source import Source, adapting_recipe, consult, misfits


@dataclass(frozen=True)
class Start:
    """The recipe, and the folder of the model to adapt, if one was named."""

    recipe: Recipe
    model: Path | None

    @classmethod
    def read(
        cls,
        start_from: AnyPath | None,
        recipe: Recipe | AnyPath,
        epochs: int | None,
        encoder_weights: AnyPath | None,
    ) -> Self:
        """Check the options, before any data is read."""
        if start_from is None:
            return cls(read_recipe(recipe, epochs, encoder_weights), None)
        model = model_folder(None if start_from == "ready" else start_from)
        card = ModelCard.read(model)
        chosen = read_recipe(recipe, epochs, encoder_weights, adapting_recipe(card))
        if differing := misfits(chosen, card):
            raise SonotraceError(
                f"{model} settles {', '.join(differing)}, which cannot change when it is adapted. "
                "Leave them out of the recipe and the options, or train without --start-from."
            )
        return cls(chosen, model)

    def source(self, cohort: LoadedCohort) -> Source | None:
        """Return the model to adapt or, for a cohort that needs one, a locator to borrow."""
        if self.model:
            return consult(self.model, cohort, adapts=True)
        masses = [case for case in cohort.examples if case.label is not Label.NORMAL]
        is_default, ready = self.recipe.name.partition(",")[0] == "default", ready_made()
        if not is_default or not ready or can_locate(masses, cohort.examples):
            return None
        card = ModelCard.read(ready)
        if misfits(self.recipe, card) or not card.preprocessing.zoom:
            return None
        source = consult(ready, cohort, adapts=False)
        # Borrowing unasked must not take any of the user's cases out of calibration or the score.
        if source.seen:
            log.warning("The ready-made model has seen some of this data, so it lends no locator.")
            return None
        return source
