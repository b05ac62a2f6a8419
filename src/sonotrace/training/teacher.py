"""`T`: what radiologists said and what outlines show, as targets in the model's concept space."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from sonotrace.cohort.case import Case
from sonotrace.inference.card import LearnedConcept
from sonotrace.lexicon import CONCEPTS, Descriptor
from sonotrace.model.targets import Teacher
from sonotrace.training.recipe import MissingRates
from sonotrace.training.vocabulary import taught_levels

_MOST_SHARES = max(len(concept.levels) for concept in CONCEPTS.values())


def appoint_teacher(
    cases: Sequence[Case], lessons: Sequence[Mapping[str, Descriptor]]
) -> tuple[tuple[LearnedConcept, ...], Teacher]:
    """Return the concepts that can be taught, and their targets, from each case's lesson."""
    concepts = []
    for name, concept in CONCEPTS.items():
        said = [(c.group, by[name]) for c, by in zip(cases, lessons, strict=True) if name in by]
        if levels := taught_levels(concept, said):
            reported = sum(name in case.descriptors for case in cases)
            concepts.append(
                LearnedConcept(
                    name=name, levels=levels, reported=reported, measured=len(said) - reported
                )
            )
    most_levels = max((len(concept.levels) for concept in concepts), default=0)
    sets = torch.zeros(len(cases), len(concepts), _MOST_SHARES, most_levels, dtype=torch.bool)
    weights = torch.zeros(sets.shape[:3])
    set_cells, weight_cells = sets.numpy(), weights.numpy()
    for row, lesson in enumerate(lessons):
        for column, learned in enumerate(concepts):
            shares = lesson[learned.name].shares if learned.name in lesson else ()
            for share, (one_of, weight) in enumerate(shares):
                set_cells[row, column, share, : len(learned.levels)] = learned.allowed_by(one_of)
                weight_cells[row, column, share] = weight
    return tuple(concepts), Teacher(sets, weights)


def keep_visible(speaks: Tensor, concepts: Sequence[LearnedConcept], rates: MissingRates) -> Tensor:
    """Hierarchical concept missing: return `v`, of the same shape as `speaks`."""
    hidden = [getattr(rates, CONCEPTS[concept.name].importance) for concept in concepts]
    return speaks & (torch.rand(speaks.shape) >= torch.tensor(hidden)).to(speaks.device)
