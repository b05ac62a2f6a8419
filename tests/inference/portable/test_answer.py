"""The levels that an exported file shows, against `ConceptReading`'s."""

import numpy as np
import pytest

from sonotrace.inference.assessment import ConceptReading
from sonotrace.inference.card import LearnedConcept, ModelCard
from sonotrace.inference.portable.answer import describe
from sonotrace.inference.portable.graph import _constants
from sonotrace.lexicon import CONCEPTS

FULL = tuple(
    LearnedConcept(name=name, levels=tuple((level,) for level in concept.levels))
    for name, concept in CONCEPTS.items()
)


def test_levels_of_equal_risk_do_not_split_the_vote(model):
    constants = _constants(ModelCard.read(model).model_copy(update={"concepts": FULL}))
    risks, random, outvoted = constants["risks"], np.random.default_rng(0), 0
    edited = np.zeros((20, *risks.shape), np.float32)
    for row, concept in enumerate(FULL):
        edited[:, row, : len(concept.levels)] = random.dirichlet([2] * len(concept.levels), 20)
    for chances in edited:
        scores, levels = describe(np.array(True), chances, risks, constants["words"])
        for concept, row, score, level in zip(FULL, chances, scores, levels, strict=True):
            reading = ConceptReading(concept, (), tuple(row[: len(concept.levels)].tolist()))
            assert (level, score) == (reading.level, pytest.approx(reading.score, abs=1e-6))
            outvoted += level != concept.words[row.argmax()]
    assert outvoted > 3
