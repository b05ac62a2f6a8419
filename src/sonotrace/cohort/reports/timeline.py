"""Keep what today's ultrasound shows, and drop what an earlier or another exam did."""

from sonotrace.cohort.reports.marks import (
    FEATURES,
    JOINS,
    NOUNS,
    REACH,
    Kind,
    Mark,
    after,
    at,
    before,
)

_DESCRIBING = FEATURES | {Kind.MASS}
_ADJECTIVES = FEATURES | {Kind.WORD, Kind.SIZE, Kind.SIDE, Kind.COMMA, Kind.AND, Kind.FILLER}
_CLAUSE = frozenset(Kind) - {Kind.BREAK, Kind.SAME, Kind.NOW}


def is_sonographic(marks: list[Mark]) -> bool:
    """Say whether these marks use words that only ultrasound has."""
    return any(
        mark.kind is Kind.NOW or mark.value.endswith("echoic") or "acoustic" in mark.text.lower()
        for mark in marks
    )


class Timeline:
    """Follows which exam the writer is describing, from one sentence to the next."""

    def __init__(self) -> None:
        self.away: Kind | None = None
        """The kind of cue that led away from today's ultrasound, while it holds."""
        self.saw_other_modality = False

    def current(self, marks: list[Mark]) -> list[Mark]:
        """Return the marks of a sentence that are about today's ultrasound."""
        self._resume(marks)
        marks = _without_recollections(marks)
        kept: list[Mark] = []
        aside: set[Kind] | None = None
        described = self.away is not None
        for index, mark in enumerate(marks):
            if aside is not None and _ends_aside(marks, index, aside):
                aside = None
            if aside is not None:
                aside.add(mark.kind)
                if mark.kind in {Kind.SIDE, Kind.CLOCK} and Kind.PAST not in aside:
                    kept.append(mark)
            elif mark.kind is Kind.ASIDE:
                aside = set()
                kept.append(Mark(Kind.COMMA))
            elif mark.kind in {Kind.PAST, Kind.MODALITY}:
                aside = self._leave(marks, index, kept)
            elif mark.kind is Kind.NOW:
                self.away = None
            elif self.away is Kind.PAST and mark.value == "present" and mark.kind is Kind.VERB:
                self.away = None
                kept.append(mark)
            elif self.away is None or (mark.kind is Kind.SIDE and self.away is Kind.MODALITY):
                kept.append(mark)
            elif mark.kind in _DESCRIBING:
                described |= mark.text.lower() not in {"cancer", "carcinoma"}
                self.saw_other_modality |= self.away is Kind.MODALITY
        # Another exam holds into the next sentence only if this one began to describe it.
        kinds = {mark.kind for mark in marks}
        described |= self.away is Kind.MODALITY and bool(kinds & (_DESCRIBING | {Kind.HAS}))
        passing = self.away is Kind.MODALITY and is_sonographic(marks[:3])
        if Kind.ADVICE in kinds or passing or not described:
            self.away = None
        return kept

    def _resume(self, marks: list[Mark]) -> None:
        if self.away is Kind.MODALITY and is_sonographic(marks):
            self.away = None
        present = any(mark.text.lower() in {"there is", "there are", "is", "are"} for mark in marks)
        if self.away is Kind.PAST and (present or at(marks, 0).kind is Kind.CATEGORY):
            self.away = None

    def _leave(self, marks: list[Mark], index: int, kept: list[Mark]) -> set[Kind] | None:
        """Act on a cue of another exam. Return an aside if it covers only the next few words."""
        cue = marks[index]
        clause = before(kept, len(kept), _CLAUSE)
        if not any(mark.kind in _DESCRIBING | {Kind.NAME} for mark in clause):
            self.away = Kind.PAST if self.away is Kind.PAST else cue.kind
            kept.append(Mark(Kind.BREAK))
            return None
        word = cue.text.lower().split()
        trailing = word[0] in {"on", "at", "by", "in"} or word[-1] in {"ago", "earlier"}
        closes = at(marks, index + 1).kind in {Kind.BREAK, Kind.COMMA, Kind.AND}
        if (trailing or closes) and clause[0].kind not in JOINS:
            # In "a hypoechoic mass with calcifications on mammography", only the last words go.
            narrow = cue.kind is Kind.MODALITY and is_sonographic(clause)
            for mark in clause:
                if narrow and mark.kind in {Kind.HAS, Kind.COMMA, Kind.MASS}:
                    break
                kept.pop()
                if mark.text.lower() == "was" and kept and kept[-1].kind in JOINS:
                    break
            if not narrow:
                kept.extend(mark for mark in clause[::-1] if mark.kind in {Kind.SIDE, Kind.NAME})
            self.saw_other_modality |= cue.kind is Kind.MODALITY
            if narrow or (
                cue.kind is Kind.MODALITY and is_sonographic(marks[index : index + REACH])
            ):
                return {cue.kind}
        if cue.kind is Kind.MODALITY:
            self.away = cue.kind
            return None
        return {cue.kind}


def _ends_aside(marks: list[Mark], index: int, seen: set[Kind]) -> bool:
    mark = marks[index]
    if mark.kind is Kind.COMMA:
        return not (seen & FEATURES and at(marks, index + 1).kind in FEATURES)
    if mark.kind is Kind.AND:
        return at(marks, index + 1).text.lower() in {"has", "shows", "demonstrates", "contains"}
    if mark.kind is Kind.VERB:
        return bool(mark.value)
    if mark.kind is Kind.HAS:
        return not seen & _DESCRIBING and (mark.text.lower() == "with" or Kind.PAST not in seen)
    if mark.kind is Kind.A:
        return bool(seen & NOUNS) and at(marks, index - 1).kind is not Kind.HAS
    return mark.kind in {Kind.BREAK, Kind.COLON, Kind.NOW, Kind.SAME}


def _without_recollections(marks: list[Mark]) -> list[Mark]:
    """Drop the adjectives of "the previously seen oval mass", unless it is said to be unchanged."""
    kinds = {mark.kind for mark in marks}
    changed = any(mark.text.lower() == "now" for mark in marks)
    recalled: set[Mark] = set()
    for index, mark in enumerate(marks):
        if mark.kind is not Kind.RECALLED:
            continue
        recalled.add(mark)
        word = mark.text.lower()
        unchanged = Kind.AGAIN in kinds and not changed and word.startswith("prev")
        if not (unchanged or word.endswith(("palpable", "occult", "biopsied"))):
            phrase = before(marks, index, FEATURES) + after(marks, index, _ADJECTIVES)
            recalled.update(other for other in phrase if other.kind in FEATURES)
    return [mark for mark in marks if mark not in recalled]
