import pytest
from service.bench import CARD, MARGIN, SHAPE

from sonotrace.inference.assessment import Assessment, ConceptReading, Status
from sonotrace.training.constancy import with_constants_marked


def answer(shape, margin):
    """An answer that is sure of the levels at these places."""
    readings = {}
    for concept, place in ((SHAPE, shape), (MARGIN, margin)):
        chances = tuple(float(at == place) for at in range(len(concept.levels)))
        readings[concept.name] = ConceptReading(concept, chances, chances)
    return Assessment(CARD, Status.OK, logit=0, concepts=readings)


@pytest.mark.parametrize(("others", "assessed"), [(0, False), (2, False), (3, True)])
def test_a_concept_needs_another_level_for_one_image_in_a_hundred(others, assessed):
    answers = [answer(n % 2, 2 * (n >= 299 - others)) for n in range(299)]
    card = with_constants_marked(CARD, [Assessment(CARD, Status.NO_MASS), *answers], 300)
    assert [concept.assessed for concept in card.concepts] == [True, assessed]
    told = 'does not assess margin: it answers "circumscribed"' in card.training.notes[-1]
    assert (card.training.notes[0], told) == (CARD.training.notes[0], not assessed)


def test_it_stops_asking_once_every_concept_has_varied():
    answers = (answer(n % 2, n % 2) for n in range(100))
    assert with_constants_marked(CARD, answers, 100) == CARD
    assert len(list(answers)) == 98
