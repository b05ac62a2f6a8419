"""`T`: what radiologists said and what outlines show, as targets in the model's concept space."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from sonotrace.cohort.case import Case
from sonotrace.inference.card import LearnedConcept
from sonotrace.lexicon import CONCEPTS, Descriptor
from sonotrace.training.recipe import MissingRates
from sonotrace.training.vocabulary import taught_levels

_MOST_SHARES = max(len(concept.levels) for concept in CONCEPTS.values())


@dataclass(frozen=True)
class Teacher:
    """Each case's descriptors, as weighted sets of the model's levels.

    Attributes:
        sets: True for the levels in each share, shape (cases, concepts, shares, levels).
        weights: Shape (cases, concepts, shares). All zero where the teacher is silent.
    """

    sets: Tensor
    weights: Tensor

    @property
    def speaks(self) -> Tensor:
        """Shape (cases, concepts)."""
        return self.weights.sum(-1) > 0

    def select(self, cases: Tensor, shown: Tensor, device: torch.device) -> Self:
        """Return the teacher of a batch, silent where a view does not show the mass."""
        weights = self.weights[cases] * shown[:, None, None]
        return type(self)(self.sets[cases].to(device), weights.to(device))

    def target(self, initial: Tensor) -> Tensor:
        """Return `t`. An uncertain set teaches `detach(c0)`, renormalised within the set."""
        within = self.sets * (initial.detach()[:, :, None] + 1e-9)
        shares = within / within.sum(-1, keepdim=True).clamp_min(1e-12)
        return (self.weights[..., None] * shares).sum(2)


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
