from itertools import combinations

import pytest

from sonotrace.lexicon import CONCEPTS
from sonotrace.lexicon.codes import CONCEPT_CODES, PRIVATE_SCHEME, level_code, private_code


@pytest.mark.parametrize("concept", CONCEPTS.values(), ids=CONCEPTS)
def test_levels_have_standard_codes_and_no_group_borrows_a_members(concept):
    sizes = range(1, len(concept.levels))
    groups = [frozenset(group) for size in sizes for group in combinations(concept.levels, size)]
    made = [level_code(concept.name, concept.spell(group)) for group in groups]
    assert len({(code.scheme_designator, code.value) for code in made}) == len(groups)
    assert all(len(code.value) <= 16 and len(code.meaning) <= 64 for code in made)
    standard = (CONCEPT_CODES[concept.name], *made[: len(concept.levels)])
    assert PRIVATE_SCHEME not in {code.scheme_designator for code in standard}


def test_each_standard_code_means_its_level():
    for concept in CONCEPTS.values():
        for level in concept.levels:
            stem = {"none": "no posterior", "lobulated": "lobular"}.get(level, level)
            assert stem in level_code(concept.name, level).meaning.lower()
    assert level_code("margin", "not circumscribed").meaning == "Non-circumscribed margin"


def test_private_codes_in_archived_reports_keep_their_values():
    assert private_code("decision").value == "84ACBE48"
    assert level_code("echo_pattern", "not anechoic").value == "98370BD2"
