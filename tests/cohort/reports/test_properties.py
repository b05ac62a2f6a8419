import sys
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sonotrace.cohort.reports import read_report
from sonotrace.lexicon import CONCEPTS

PHRASES = {
    "shape": {"an oval shape": "oval", "an irregular shape": "irregular"},
    "orientation": {"parallel orientation": "parallel", "vertical orientation": "not parallel"},
    "margin": {"well-defined margins": "circumscribed", "irregular margins": "not circumscribed"},
    "echo_pattern": {"a hypoechoic echo pattern": "hypoechoic", "mixed echoes": "heterogeneous"},
    "posterior_features": {"posterior shadowing": "shadowing", "no posterior features": "none"},
    "calcifications": {"internal calcifications": "present", "no calcifications": "absent"},
    "halo": {"an echogenic halo": "present", "no echogenic rind": "absent"},
}
DISTRACTORS = (
    "The background echotexture is heterogeneous.",
    "An oval, circumscribed lymph node lies in the axilla.",
    "Mammography showed a spiculated mass with calcifications.",
    "The prior study showed a round anechoic mass.",
    "The skin is irregular.",
)
WORDS = (
    "a the no not or and with without but is was mass masses cyst node skin oval irregular margins "
    "shadowing enhancement calcifications halo parallel possibly possible absent left right both "
    "previously mammogram on now second another two 1. 2:00 5mm , . ; : ? ( ) / - \n \n\n "
    "FINDINGS: IMPRESSION: BI-RADS 4 smooth mixed posterior features area in PRIVATE"
)

descriptions = st.fixed_dictionaries(
    {}, optional={name: st.sampled_from(sorted(options)) for name, options in PHRASES.items()}
).filter(bool)


def prose(description, side="left"):
    sentences = (f"It has {phrase}." for phrase in description.values())
    return f"There is a 9 mm mass in the {side} breast. {' '.join(sentences)}"


def meaning(description):
    return {name: CONCEPTS[name].read(PHRASES[name][text]) for name, text in description.items()}


@given(descriptions, st.integers(30, 100), st.sampled_from([str, str.upper, str.lower]))
def test_layout_and_case_change_nothing(description, width, case):
    text = textwrap.fill(case(prose(description)), width)
    assert read_report(text).descriptors == meaning(description)


@given(descriptions, st.sampled_from(DISTRACTORS), st.sampled_from(DISTRACTORS))
def test_distractors_change_nothing(description, first, last):
    text = f"{first}\n\n{prose(description)} {last}"
    assert read_report(text).descriptors == meaning(description)


@given(descriptions, descriptions)
def test_two_masses_teach_what_they_share_unless_the_side_tells_them_apart(left, right):
    text = f"{prose(left)} {prose(right, 'right')}"
    assert read_report(text).descriptors == meaning(dict(left.items() & right.items()))
    assert read_report(text, "left").descriptors == meaning(left)
    assert read_report(text, "right").descriptors == meaning(right)


@given(descriptions)
def test_hedged_concepts_are_missing(description):
    assert not read_report(prose(description).replace("It has", "It may have")).descriptors


@settings(max_examples=400)
@given(
    st.text() | st.lists(st.sampled_from(WORDS.split(" ")), min_size=5, max_size=60).map(" ".join),
    st.sampled_from([None, "left"]),
)
def test_any_text_gives_valid_concepts_and_quotes_no_unknown_word(text, side):
    report = read_report(text, side)
    for name, descriptor in report.descriptors.items():
        assert CONCEPTS[name].read(CONCEPTS[name].write(descriptor)) == descriptor
        assert "PRIVATE" not in report.phrases[name]


@pytest.mark.parametrize(
    "unit", ["no oval, ", "The mass is oval. ", "Another mass. ", "left skin ", "a\n"]
)
def test_work_grows_linearly(unit):
    def calls(repeats):
        events = []
        sys.setprofile(lambda *_: events.append(None))
        try:
            read_report(unit * repeats)
        finally:
            sys.setprofile(None)
        return len(events)

    read_report(unit)
    assert calls(400) < 5 * calls(100)
