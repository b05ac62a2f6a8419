"""Words whose meaning depends on what they describe: "irregular" shape or "irregular" margins."""

from sonotrace.cohort.reports.marks import JOINS, NOUNS, Kind, Mark, after, at, before

_CIRCUMSCRIBED = {"margin": "circumscribed", "outline": "circumscribed"}
_SENSES = {
    "irregular": {"": "irregular", "shape": "irregular", "margin": "not circumscribed"},
    "lobulated": {"": "lobulated", "shape": "lobulated"},
    "round": {"": "round", "shape": "round"},
    "not irregular": {"shape": "not irregular", **_CIRCUMSCRIBED},
    "smooth": _CIRCUMSCRIBED,
    "sharp": _CIRCUMSCRIBED,
    "distinct": _CIRCUMSCRIBED,
    "blurred": {"margin": "indistinct"},
    "fuzzy": {"margin": "indistinct"},
    "obscured": {},
    "mixed": {"echo_pattern": "heterogeneous", "posterior_features": "combined"},
    "combined": {"posterior_features": "combined"},
    "echogenic": {"mass": "hyperechoic", "echo_pattern": "hyperechoic"},
}
"""By word, and then by the name that governs it, the level meant. "" is for no name at all."""

_CONCEPT = {"": "shape", "outline": "margin", "mass": "echo_pattern"}
_ADJECTIVES = JOINS | {Kind.TERM, Kind.FILLER, Kind.MAYBE, Kind.NOT}


def resolve(marks: list[Mark]) -> None:
    """Give each ambiguous term of a sentence its concept and level, or none."""
    for index, mark in enumerate(marks):
        senses = _SENSES.get(mark.value or mark.text.lower()) if mark.kind is Kind.TERM else None
        if senses is None:
            continue
        name = _governing_name(marks, index)
        if not name and "mass" in senses:
            head = at(marks, index + len(after(marks, index, _ADJECTIVES)) + 1)
            name = "mass" if head.kind is Kind.MASS else ""
        mark.value = senses.get(name, "")
        mark.concept = _CONCEPT.get(name, name) if mark.value else ""


def _governing_name(marks: list[Mark], index: int) -> str:
    behind = before(marks, index, _ADJECTIVES)
    start = index - len(behind)
    links = before(marks, start, {Kind.VERB, Kind.COLON, Kind.POSSIBLE})
    start -= len(links)
    if links and at(marks, start - 1).kind is Kind.MASS:  # "The margins of the mass are".
        start -= len(before(marks, start, {Kind.MASS, Kind.THE}))
    elif links and links[-1].kind is Kind.VERB:  # "The margins are indistinct and look irregular".
        earlier = len(before(marks, start, _ADJECTIVES | {Kind.VERB, Kind.BREAK}))
        start -= earlier if at(marks, start - earlier - 2).kind is not Kind.TERM else 0
    leader = at(marks, start - 1)
    leads = (
        leader.kind in {Kind.NAME, Kind.SIGN}
        and bool(links or at(marks, start - 2).kind is not Kind.TERM or not behind)
        and not (behind and behind[-1].kind in JOINS)
        and all(mark.concept in {"", leader.concept} for mark in behind)
    )
    ahead = after(marks, index, _ADJECTIVES)
    follower = at(marks, index + len(ahead) + 1)
    if follower.kind is Kind.NAME and not ahead:
        # In "shape irregular margins indistinct", each name comes first.
        name_first = leads and not behind and at(marks, start - 2).kind is not Kind.TERM
        if not name_first:
            return follower.concept
    if leads and (links or leader.kind is Kind.NAME) and (links or follower.kind not in NOUNS):
        loose = not links and any(mark.kind is Kind.COMMA for mark in behind)
        return "unclear" if loose else leader.concept
    if follower.kind is Kind.NAME and ahead and ahead[-1].kind not in JOINS:
        shared = all(mark.concept in {"", follower.concept} for mark in ahead)
        listed = any(mark.kind in JOINS for mark in ahead)
        opener = at(marks, index - len(behind) - 1)
        if shared and (not listed or opener.kind in {Kind.HAS, Kind.NO}):
            return follower.concept
        if shared and opener.kind is Kind.BREAK and not behind and follower.concept == "margin":
            return "unclear"
    return ""
