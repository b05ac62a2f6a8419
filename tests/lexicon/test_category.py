import pytest

from sonotrace.errors import SonotraceError
from sonotrace.lexicon import CATEGORIES, category_ranks, read_category


@pytest.mark.parametrize(
    ("cell", "category"),
    [
        ("BI-RADS 4b", "4B"),
        ("BI-RADS® category: 4 c", "4C"),
        ("3.0", "3"),
        ("0", "0"),
        ("NaN", None),
    ],
)
def test_spellings(cell, category):
    assert read_category(cell) == category


@pytest.mark.parametrize("cell", ["7", "3a", "3/4", "4.5"])
def test_what_is_no_category_is_refused(cell):
    with pytest.raises(SonotraceError):
        read_category(cell)


@pytest.mark.parametrize(
    ("category", "meant"),
    [("4", ["4A", "4B", "4C"]), ("1", ["2"]), ("0", []), ("6", []), (None, [])],
)
def test_what_a_category_may_mean(category, meant):
    assert [CATEGORIES[rank] for rank in category_ranks(category)] == meant
