"""`T`: what radiologists said and what outlines show, as targets in the model's concept space."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from sonotrace.cohort.case import Case
from sonotrace.inference.card import LearnedConcept
from sonotrace.inference.runtime import Floats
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
            concepts.append(_counted(LearnedConcept(name=name, levels=levels), cases, lessons))
    return tuple(concepts), _teacher(concepts, lessons)


def anchored_teacher(
    concepts: Sequence[LearnedConcept],
    cases: Sequence[Case],
    lessons: Sequence[Mapping[str, Descriptor]],
    answers: Mapping[Case, Floats],
) -> tuple[tuple[LearnedConcept, ...], Teacher]:
    """Do the same for an earlier model's concepts, given its answers, shape (concepts, levels).

    Its answer settles whatever the local teachers leave open: a whole concept, or the choice
    within "one of these". Nothing is then free to drift away from its name.
    """
    local = _teacher(concepts, lessons)
    if not concepts:
        return (), local
    earlier = torch.zeros(len(cases), len(concepts), local.sets.shape[3])
    for row, case in enumerate(cases):
        if case in answers:
            earlier[row] = torch.tensor(answers[case])
    told = local.target(earlier)
    # A teacher who names only levels that the model lacks has told it nothing.
    total = told.sum(-1, keepdim=True)
    weights = torch.where(total > 0, told / total, earlier)
    each_level = torch.eye(weights.shape[2], dtype=torch.bool).repeat(*weights.shape[:2], 1, 1)
    counted = tuple(_counted(concept, cases, lessons) for concept in concepts)
    return counted, Teacher(each_level, weights)


def _counted(
    concept: LearnedConcept, cases: Sequence[Case], lessons: Sequence[Mapping[str, Descriptor]]
) -> LearnedConcept:
    reported = sum(concept.name in case.descriptors for case in cases)
    measured = sum(concept.name in lesson for lesson in lessons) - reported
    counts = {"reported": concept.reported + reported, "measured": concept.measured + measured}
    return concept.model_copy(update=counts)


def _teacher(
    concepts: Sequence[LearnedConcept], lessons: Sequence[Mapping[str, Descriptor]]
) -> Teacher:
    most_levels = max((len(concept.levels) for concept in concepts), default=0)
    sets = torch.zeros(len(lessons), len(concepts), _MOST_SHARES, most_levels, dtype=torch.bool)
    weights = torch.zeros(sets.shape[:3])
    set_cells, weight_cells = sets.numpy(), weights.numpy()
    for row, lesson in enumerate(lessons):
        for column, learned in enumerate(concepts):
            shares = lesson[learned.name].shares if learned.name in lesson else ()
            for share, (one_of, weight) in enumerate(shares):
                set_cells[row, column, share, : len(learned.levels)] = learned.allowed_by(one_of)
                weight_cells[row, column, share] = weight
    return Teacher(sets, weights)


def keep_visible(speaks: Tensor, concepts: Sequence[LearnedConcept], rates: MissingRates) -> Tensor:
    """Hierarchical concept missing: return `v`, of the same shape as `speaks`."""
    hidden = [getattr(rates, CONCEPTS[concept.name].importance) for concept in concepts]
    return speaks & (torch.rand(speaks.shape) >= torch.tensor(hidden)).to(speaks.device)
