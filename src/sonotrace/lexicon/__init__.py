"""The BI-RADS ultrasound lexicon: concepts, levels, risk order and categories, defined once."""

from sonotrace.lexicon.category import CATEGORIES, category_ranks, read_category
from sonotrace.lexicon.concept import Concept, Descriptor, Importance, Levels
from sonotrace.lexicon.concepts import CONCEPTS

__all__ = [
    "CATEGORIES",
    "CONCEPTS",
    "Concept",
    "Descriptor",
    "Importance",
    "Levels",
    "category_ranks",
    "read_category",
]
