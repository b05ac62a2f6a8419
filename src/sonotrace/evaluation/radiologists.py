"""The radiologists' own BI-RADS category, as a comparator."""

from collections.abc import Sequence

import numpy as np

from sonotrace.evaluation.contrast import Contrast, contrast
from sonotrace.evaluation.intervals import Estimate
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.resampling import Flags
from sonotrace.evaluation.scored import Scored
from sonotrace.lexicon import CATEGORIES, category_ranks
from sonotrace.records import Frozen

_BIOPSY_FROM = CATEGORIES.index("4A")


class Portion(Frozen):
    """So many images of so many."""

    n: int
    of: int
    share: Estimate | None


class Radiologists(Frozen):
    """What would change if the model's decision replaced biopsy from category 4.

    Attributes:
        contrast: The category as `a` and the model as `b`, on the images that have a category.
        biopsies_avoided: Benign masses of category 4 or 5 that are below the threshold.
        cancers_missed: Cancers of category 4 or 5 that are not called suspicious.
        biopsies_added: Benign masses of a lower category that are not below the threshold.
        cancers_found: Cancers of a lower category that are called suspicious.
    """

    contrast: Contrast
    biopsies_avoided: Portion
    cancers_missed: Portion
    biopsies_added: Portion
    cancers_found: Portion


def categorised(masses: Sequence[Scored], outcomes: Outcomes) -> tuple[Outcomes, Outcomes]:
    """Return the category's outcomes and the model's, where a category estimates the risk."""
    spans = [category_ranks(one.case.birads) for one in masses]
    model = outcomes[np.array([bool(span) for span in spans], bool)]
    # An undivided 4 takes the middle of 4A to 4C.
    ranks = np.array([(span[0] + span[-1]) / 2 for span in spans if span])
    always = np.ones_like(model.answered)
    return Outcomes(model.sample, model.malignant, ranks, always, ranks >= _BIOPSY_FROM), model


def radiologists(masses: Sequence[Scored], outcomes: Outcomes) -> Radiologists | None:
    """Compare the model with the categories, if the data has any."""
    category, model = categorised(masses, outcomes)
    if not len(model):
        return None

    def portion(hits: Flags, among: Flags) -> Portion:
        share = model.sample[among].share(hits[among]).estimate
        return Portion(n=int(hits[among].sum()), of=int(among.sum()), share=share)

    malignant, biopsied = model.malignant, category.suspicious
    return Radiologists(
        contrast=contrast(category, model),
        biopsies_avoided=portion(model.correct, biopsied & ~malignant),
        cancers_missed=portion(~model.correct, biopsied & malignant),
        biopsies_added=portion(~model.correct, ~biopsied & ~malignant),
        cancers_found=portion(model.correct, ~biopsied & malignant),
    )
