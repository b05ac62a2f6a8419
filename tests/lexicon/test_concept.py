from itertools import combinations

import pytest

from sonotrace.errors import SonotraceError
from sonotrace.lexicon import CONCEPTS


@pytest.mark.parametrize(
    ("name", "cell", "shares"),
    [
        ("orientation", "Taller-than-wide", {"not parallel": 1}),
        ("margin", "indistinct+spiculated", {"spiculated": 1}),
        ("margin", "not circumscribed - angular&indistinct", {"angular": 0.5, "indistinct": 0.5}),
        ("margin", "Non-circumscribed", {"angular|indistinct|microlobulated|spiculated": 1}),
        ("echo_pattern", "Mixed solid and cystic", {"complex": 1}),
        ("posterior_features", "None", {"none": 1}),
        ("posterior_features", "no shadowing", {"enhancement|none": 1}),
        ("calcifications", "0.0", {"absent": 1}),
        ("halo", "echogenic rind", {"present": 1}),
    ],
)
def test_a_cell_teaches_its_levels(name, cell, shares):
    said = CONCEPTS[name].read(cell)
    assert {"|".join(sorted(levels)): share for levels, share in said.shares} == shares


@pytest.mark.parametrize("cell", ["", "N/A", "#N/A", "not applicable", "absent or present"])
def test_a_cell_that_says_nothing_is_missing_and_not_absent(cell):
    assert CONCEPTS["halo"].read(cell) is None


@pytest.mark.parametrize("cell", ["square", "oval+square", "not oval or round"])
def test_an_unknown_or_ambiguous_term_is_refused(cell):
    with pytest.raises(SonotraceError, match="oval, round, lobulated, irregular"):
        CONCEPTS["shape"].read(cell)


@pytest.mark.parametrize("concept", CONCEPTS.values(), ids=CONCEPTS)
def test_every_set_of_levels_and_every_synonym_can_be_read(concept):
    for size in range(1, len(concept.levels)):
        for levels in map(frozenset, combinations(concept.levels, size)):
            assert concept.read(concept.spell(levels)).levels == levels
    assert all(map(concept.read, concept.synonyms))
