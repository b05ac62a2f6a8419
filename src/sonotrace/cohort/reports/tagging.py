"""Cut a sentence into marks."""

import re
from functools import cache

from sonotrace.cohort.reports.marks import FEATURES, NOUNS, Kind, Mark, after, at
from sonotrace.cohort.reports.terms import DESCRIPTIONS
from sonotrace.cohort.reports.wording import GRAMMAR, IDIOMS, PUNCTUATION

_PHRASES = (
    *((kind, "", value, pattern) for kind, value, pattern in IDIOMS),
    *DESCRIPTIONS,
    *((kind, "", value, pattern) for kind, value, pattern in GRAMMAR),
)
_ENTRIES = (*_PHRASES, *((kind, "", value, pattern) for kind, value, pattern in PUNCTUATION))
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4", "V": "5", "VI": "6"}


@cache
def _scanner() -> re.Pattern[str]:
    # An empty group at the end names the entry, and lets `re` reject one by its first letter.
    named = [f"(?:{entry[3]})(?P<_{index}>)" for index, entry in enumerate(_ENTRIES)]
    words = "|".join(named[: len(_PHRASES)]).replace(" ", "[ -]")
    ending = r"(?:(?!\w)|(?<=\W)|(?<=\bnon)|(?<=\bun))"
    starting = r"(?=\w)(?:\b|(?<=\bnon)|(?<=\bun))"
    signs = "|".join(named[len(_PHRASES) :])
    return re.compile(rf"{starting}(?:{words}){ending}|{signs}|\w+", re.IGNORECASE)


def tag(sentence: str) -> list[Mark]:
    """Return the marks of a sentence, without the words that change nothing."""
    marks = [_mark(match) for match in _scanner().finditer(sentence)]
    marks = [mark for mark in marks if mark.kind is not Kind.FILLER or mark.value]
    tagged = []
    for index, mark in enumerate(marks):
        tagged.append(mark)
        if _stands_for_a_mass(marks, index):
            tagged.append(Mark(Kind.MASS))
    return tagged


def _mark(match: re.Match[str]) -> Mark:
    if match.lastgroup is None:
        return Mark(Kind.WORD, match[0])
    kind, concept, value, _ = _ENTRIES[int(match.lastgroup[1:])]
    if kind is Kind.CATEGORY and not match["range"]:
        grade = re.sub(r"[^0-6A-Z]", "", match["grade"].upper())
        number = grade.rstrip("ABC")
        value = _ROMAN.get(number, number) + grade.removeprefix(number)
    return Mark(kind, match[0], value, concept)


def _stands_for_a_mass(marks: list[Mark], index: int) -> bool:
    """Say whether this is "the second" or "another" with its noun left out."""
    mark = marks[index]
    word = mark.text.lower()
    alone = word in {"another", "one"} or (
        mark.kind is Kind.LABEL and at(marks, index - 1).kind in {Kind.THE, Kind.A}
    )
    if not alone or at(marks, index + 1).kind in {Kind.WORD, Kind.NAME, Kind.SIGN, Kind.LABEL}:
        return False
    adjectives = {Kind.WORD, Kind.SIZE, Kind.SIDE, Kind.COMMA, Kind.ANOTHER, Kind.FILLER}
    phrase = after(marks, index, FEATURES | adjectives | {Kind.LABEL})
    return at(marks, index + len(phrase) + 1).kind not in NOUNS
