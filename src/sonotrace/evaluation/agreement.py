"""How far each concept agrees with the radiologists, before and after the editor."""

from collections.abc import Sequence

import numpy as np

from sonotrace.evaluation.intervals import Estimate
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.resampling import Flags
from sonotrace.evaluation.scored import Scored
from sonotrace.lexicon import CONCEPTS, Concept
from sonotrace.records import Frozen


class Agreement(Frozen):
    """The AUC of a concept's score for the `raised` of `n` images, and edited minus initial."""

    n: int
    raised: int
    initial: Estimate | None
    edited: Estimate | None
    difference: Estimate | None


class ConceptAgreement(Frozen):
    """One concept's agreement. Within one diagnosis, knowing the diagnosis cannot help it.

    Attributes:
        finding: What counts as raised: any level above the lowest risk.
        unanswered: How many images had no answer, and took the model's typical score.
        levels_differ: Whether the folds' models learned different levels, and so other scales.
    """

    finding: str
    unanswered: int
    levels_differ: bool
    overall: Agreement
    benign: Agreement
    malignant: Agreement


def concept_agreement(masses: Sequence[Scored], outcomes: Outcomes) -> dict[str, ConceptAgreement]:
    """Score every concept that a model learned and a radiologist described."""
    found = {name: _agreement(concept, masses, outcomes) for name, concept in CONCEPTS.items()}
    return {name: agreement for name, agreement in found.items() if agreement}


def _agreement(
    concept: Concept, masses: Sequence[Scored], outcomes: Outcomes
) -> ConceptAgreement | None:
    rows, vocabularies = [], set()
    for place, one in enumerate(masses):
        learned = next((c for c in one.answer.card.concepts if c.name == concept.name), None)
        said = one.case.descriptors.get(concept.name)
        if not (learned and said) or (truth := concept.is_raised(said.levels)) is None:
            continue
        reading = one.answer.concepts.get(concept.name)
        scores = (reading.initial_score, reading.score) if reading else (learned.typical,) * 2
        rows.append((place, truth, *scores))
        vocabularies.add(learned.levels)
    if not rows:
        return None
    places, raised, initial, edited = map(np.array, zip(*rows, strict=True))
    described = outcomes[places]

    def among(chosen: Flags) -> Agreement:
        before = described.sample[chosen].auc(initial[chosen], raised[chosen])
        after = described.sample[chosen].auc(edited[chosen], raised[chosen])
        return Agreement(
            n=int(chosen.sum()),
            raised=int(raised[chosen].sum()),
            initial=before.estimate,
            edited=after.estimate,
            difference=after.minus(before),
        )

    above = frozenset(concept.levels) - set(concept.tiers[0])
    return ConceptAgreement(
        finding=concept.spell(above) if len(concept.levels) > 2 else concept.levels[-1],
        unanswered=int((~described.answered).sum()),
        levels_differ=len(vocabularies) > 1,
        overall=among(np.ones_like(raised)),
        benign=among(~described.malignant),
        malignant=among(described.malignant),
    )
