"""Negation and hedging: which features and masses the writer asserts."""

from collections.abc import Iterable

from sonotrace.cohort.reports.marks import (
    FEATURES,
    JOINS,
    NOUNS,
    Kind,
    Mark,
    Stance,
    after,
    at,
    before,
)

_PHRASE = FEATURES | NOUNS | {Kind.NAME, Kind.WORD, Kind.FILLER, Kind.ANOTHER, Kind.LABEL}
_LIST = _PHRASE | JOINS | {Kind.A, Kind.SIZE, Kind.SIDE, Kind.MAYBE}
_CLAUSE = frozenset(Kind) - {Kind.BREAK}
_DENIALS = {Kind.NO, Kind.NOT, Kind.ABSENT}


def weigh(marks: list[Mark]) -> None:
    """Set the stance of each mark of a sentence."""
    for index, mark in enumerate(marks):
        match mark.kind:
            case Kind.NO:
                _cover_list(marks, index, Stance.DENIED)
            case Kind.POSSIBLE if mark.value == "list":
                _cover_list(marks, index, Stance.HEDGED)
            case Kind.NOT:
                _cover_next(marks, index, Stance.DENIED)
            case Kind.MAYBE:
                _cover_next(marks, index, Stance.HEDGED)
            case Kind.POSSIBLE:
                _cover_phrase(marks, index)
            case Kind.IF:
                _set(after(marks, index, _CLAUSE), Stance.HEDGED)
            case Kind.ABSENT:
                _cover_subject(marks, index, Stance.DENIED)
            case Kind.UNSURE:
                _cover_subject(marks, index, Stance.HEDGED)
            case Kind.OR:
                _hedge_alternatives(marks, index)
            case Kind.SIGN if at(marks, index + 1).kind is Kind.COLON:
                _read_field(marks, index)
            case Kind.SIGN if at(marks, index + 1).kind is Kind.VERB:
                _read_predicate(marks, index)
    for index, mark in enumerate(marks):
        if mark.kind is Kind.NO and at(marks, index - 1).kind is Kind.BREAK:
            _doubt_predicate(marks, index)


def _set(marks: Iterable[Mark], stance: Stance, cue: Mark | None = None) -> None:
    for mark in marks:
        # Nothing is certain under two cues: "not without shadowing", "possibly not parallel".
        twice = mark.stance is not Stance.AFFIRMED
        mark.stance = Stance.HEDGED if twice else stance
        mark.cue = cue.text if cue else ""


def _cover_list(marks: list[Mark], index: int, stance: Stance) -> None:
    """Cover "no A, B or C", but not the B of "no A, B present" or "no A and a B"."""
    run = after(marks, index, _LIST)
    items: list[list[Mark]] = [[]]
    for mark in run:
        if mark.kind in JOINS and items[-1] and items[-1][-1].kind not in JOINS:
            items.append([])
        items[-1].append(mark)
    following = at(marks, index + len(run) + 1)
    covered = 1
    for place, item in enumerate(items[1:], 1):
        kinds = {mark.kind for mark in item}
        if Kind.OR in kinds:
            covered = place + 1
        elif Kind.AND in kinds or {Kind.A, Kind.SIZE} & kinds:
            break
    # "No solid, irregular mass" is one item.
    if all(mark.kind in {Kind.TERM, Kind.COMMA} for item in items[:covered] for mark in item):
        adjectives = after(marks, index, {Kind.TERM, Kind.COMMA})
        if (head := at(marks, index + len(adjectives) + 1)).kind is Kind.MASS:
            covered = next(place for place, item in enumerate(items, 1) if head in item)
    listed = [mark for item in items[:covered] for mark in item]
    _set((mark for mark in listed if mark.kind is not Kind.MASS), stance, marks[index])
    _set((mark for mark in listed if mark.kind is Kind.MASS), Stance.DENIED)
    for item in items[covered:]:
        kinds = {mark.kind for mark in item}
        telegraphic = Kind.AND not in kinds and following.kind in _DENIALS
        own_verb = item is items[-1] and following.kind in {Kind.PRESENT, Kind.VERB, Kind.ABSENT}
        plural = own_verb and following.text.lower() in {"are", "were"} and Kind.AND not in kinds
        if {Kind.A, Kind.TERM, Kind.FILLER} & kinds or telegraphic or (own_verb and not plural):
            break
        _set((m for m in item if m.kind is Kind.SIGN and m.value != "enhancement"), Stance.HEDGED)


def _cover_next(marks: list[Mark], index: int, stance: Stance) -> None:
    """Cover one term and its alternatives: "not oval or round"."""
    lead = {Kind.WORD, Kind.A, Kind.FILLER, Kind.MAYBE, Kind.NOT, Kind.NO, Kind.HAS, Kind.NAME}
    skipped = after(marks, index, lead | {Kind.VERB})
    if any(mark.kind is Kind.WORD for mark in skipped):
        if marks[index].text.lower() == "non":
            return  # "Non-tender oval mass".
        if marks[index].kind is Kind.NOT:
            # The unknown word may be a verb: "does not give rise to shadowing".
            _set(after(marks, index, _CLAUSE - {Kind.COMMA, Kind.AND, Kind.MASS}), Stance.HEDGED)
        stance = Stance.HEDGED
    place = index + len(skipped) + 1
    if at(marks, place).kind in _PHRASE:
        _set([marks[place]], stance, marks[index])
        for step, mark in enumerate(after(marks, place, FEATURES | {Kind.OR}), place):
            if mark.kind in FEATURES and marks[step].kind is not Kind.OR:
                break
            _set([mark], stance, marks[index])
    if at(marks, place).kind not in FEATURES:
        # "Shadowing is not a feature", "calcifications likely".
        links = before(marks, index, {Kind.VERB, Kind.COLON})
        if (subject := at(marks, index - len(links) - 1)).kind is Kind.SIGN:
            _set([subject], Stance.HEDGED)


def _cover_phrase(marks: list[Mark], index: int) -> None:
    """Hedge up to the noun in "a possible oval, parallel mass", or else up to the comma."""
    run = after(marks, index, _LIST | {Kind.NO, Kind.NOT})
    for place, mark in enumerate(run):
        listed = at(run, place - 1).kind is at(run, place + 1).kind is Kind.TERM
        if mark.kind is Kind.COMMA and not listed:
            break
        if mark.kind is Kind.AND and not listed and at(run, place + 1).kind is Kind.TERM:
            break
        _set([mark], Stance.HEDGED)
        if mark.kind is Kind.MASS:
            break
    if not any(mark.kind in _PHRASE for mark in run[:2]):
        _cover_subject(marks, index, Stance.HEDGED)


def _cover_subject(marks: list[Mark], index: int, stance: Stance) -> None:
    """Cover what a trailing cue is said of: "shadowing and calcifications are absent"."""
    cue = marks[index]
    start = index - len(before(marks, index, {Kind.COLON, Kind.VERB, Kind.PRESENT, Kind.AGAIN}))
    located = before(marks, start, {Kind.MASS, Kind.THE})
    if located and at(marks, start - len(located) - 1).kind is Kind.PLACE:
        start -= len(located) + 1
    if stance is Stance.HEDGED and at(marks, start - 1).kind is Kind.COMMA and not cue.value:
        start -= at(marks, index + 1).kind in {Kind.COMMA, Kind.BREAK}
    run = before(marks, start, _PHRASE | JOINS | {Kind.A, Kind.THE, Kind.SIZE})
    if not run or run[0].kind in JOINS or (stance is Stance.DENIED and run[0].kind is Kind.TERM):
        _cover_list(marks, index, stance)  # "Absent posterior features".
        return
    opener = at(marks, start - len(run) - 1)
    whole = opener.kind is Kind.BREAK and not any(m.kind in {Kind.MASS, Kind.TERM} for m in run)
    joined = False
    for place, mark in enumerate(run):
        if mark.kind in JOINS:
            joined = joined or mark.kind is not Kind.COMMA
            if not joined or at(run, place + 1).kind is Kind.MASS:
                break
            if not whole and not any(other.kind is Kind.OR for other in run):
                stance = Stance.HEDGED
        elif mark.kind is Kind.MASS and place and not joined:
            break
        elif mark.kind is not Kind.TERM or cue.kind is not Kind.ABSENT or place < 2:
            _set([mark], stance, cue)


def _hedge_alternatives(marks: list[Mark], index: int) -> None:
    """Hedge both of "oval or round". A sign after "or" may end a denial that was cut short."""
    left = at(marks, index - 1)
    right = at(marks, index + len(after(marks, index, {Kind.FILLER, Kind.A})) + 1)
    if right.kind in FEATURES and right.stance is Stance.AFFIRMED:
        rest = after(marks, index, _LIST | {Kind.COLON})
        if Kind.ABSENT is at(marks, index + len(rest) + 1).kind:
            return
        if left.concept and left.concept != right.concept and marks[index].text == "/":
            return
        for mark in (left, right):
            if mark.kind in FEATURES and mark.stance is Stance.AFFIRMED:
                mark.stance = Stance.HEDGED


def _read_predicate(marks: list[Mark], index: int) -> None:
    """Doubt a sign that unknown words lead to a denial: "calcifications were sought, not found"."""
    words = after(marks, index + 1, {Kind.WORD, Kind.IF, Kind.AND, Kind.COMMA, Kind.BREAK})
    verdict = at(marks, index + len(words) + 2)
    if words and verdict.kind in {Kind.ABSENT, Kind.UNSURE}:
        _set([marks[index]], Stance.HEDGED)


def _doubt_predicate(marks: list[Mark], index: int) -> None:
    """Doubt what a denied subject is said to have: "no part of the mass shows calcification"."""
    clause = after(marks, index, _CLAUSE - {Kind.COMMA, Kind.AND, Kind.A, Kind.COLON})
    signs = (m for m in clause if m.kind is Kind.SIGN and m.stance is Stance.AFFIRMED)
    _set(signs, Stance.HEDGED)


def _read_field(marks: list[Mark], index: int) -> None:
    """A field's name asserts nothing: "Calcifications:" needs an answer that does."""
    name = marks[index]
    answer = at(marks, index + 2)
    if name.stance is not Stance.AFFIRMED or answer.kind is Kind.ABSENT:
        return
    if not (answer.kind in {Kind.PRESENT, Kind.FILLER} or answer.text.lower() in {"in", "within"}):
        name.kind = Kind.NAME
