import pytest

from sonotrace.inference.assessment import ConceptReading
from sonotrace.inference.card import LearnedConcept

LEVELS = (("circumscribed",), ("indistinct",), ("angular",), ("spiculated",))


@pytest.mark.parametrize(
    ("chances", "word"),
    [
        ((0.6, 0.1, 0.1, 0.2), "circumscribed"),
        ((0.4, 0.25, 0.35, 0), "angular"),
        ((0.45, 0.15, 0.05, 0.35), "indistinct"),
        ((0.3, 0.1, 0.05, 0.55), "spiculated"),
    ],
)
def test_the_lowest_risk_is_shown_only_if_it_is_likelier_than_all_the_rest(chances, word):
    reading = ConceptReading(LearnedConcept(name="margin", levels=LEVELS), chances, chances)
    assert reading.level == reading.initial_level == word
