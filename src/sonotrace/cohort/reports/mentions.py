"""Give each feature in a sentence to the noun that it describes."""

from dataclasses import dataclass, field, replace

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

_DETERMINERS = {Kind.A, Kind.THE, Kind.ALL}
_BOUNDARIES = {Kind.VERB, Kind.HAS, Kind.PLACE, Kind.SAME, Kind.COLON, Kind.BREAK}
_VERDICTS = {Kind.PRESENT, Kind.ABSENT, Kind.UNSURE}
_INSIDE = {"internal", "central", "centrally", "peripheral", "eccentric", "surrounding"}


@dataclass(eq=False)
class Mention:
    """A noun with all that one sentence says of it.

    Attributes:
        noun: None for what a sentence says before it names anything.
        phrase: The marks that lead up to the noun.
        rest: The marks that follow it.
        renames: Whether it is another name for what came before: "consistent with a cyst".
    """

    noun: Mark | None
    phrase: list[Mark] = field(default_factory=list)
    rest: list[Mark] = field(default_factory=list)
    renames: bool = False

    def all(self, *kinds: Kind) -> list[Mark]:
        """Return its marks of these kinds."""
        return [mark for mark in (*self.phrase, *self.rest) if mark.kind in kinds]

    def leads_with(self, *kinds: Kind) -> Mark | None:
        """Return the first mark of these kinds before the noun."""
        return next((mark for mark in self.phrase if mark.kind in kinds), None)

    @property
    def features(self) -> list[Mark]:
        """Its terms and signs that mean something."""
        return [mark for mark in self.all(*FEATURES) if mark.value]


def mentions(marks: list[Mark]) -> list[Mention]:
    """Divide a sentence among its subjects. The first has no noun."""
    marks = [mark for index, mark in enumerate(marks) if not _describes_another(marks, index)]
    found = [Mention(None)]
    run: list[Mark] = []
    opener = Mark(Kind.BREAK)
    for index, mark in enumerate(marks):
        subject = found[-1]
        if mark.kind in _DETERMINERS and any(m.kind in FEATURES | JOINS for m in run[-2:]):
            subject.rest += run
            run, opener = [], opener if opener.kind is Kind.SAME else Mark(Kind.AND)
        if mark.kind in _BOUNDARIES | _VERDICTS:
            subject.rest += [*run, mark]
            run, opener = [], mark
        elif mark.kind not in NOUNS:
            run.append(mark)
        else:
            phrase = _noun_phrase(run, mark, subject, opener)
            subject.rest += run[: len(run) - len(phrase)]
            if len(phrase) < len(run) and opener.kind in {Kind.PLACE, Kind.VERB}:
                opener = Mark(Kind.AND)
            run = []
            mention = Mention(mark, phrase)
            if _takes_over(mention, subject, opener, at(marks, index + 1)):
                _hand_over(subject, mention, opener)
                found.append(mention)
            elif mark.kind is not Kind.MASS:
                # "An indistinct portion" casts doubt on a margin that is called circumscribed.
                edges = (m for m in phrase if m.concept == "margin" and not m.cue)
                if mark.text.lower().startswith(("portion", "component", "area")):
                    subject.rest += [replace(m, stance=Stance.HEDGED) for m in edges]
                kept = {Kind.SIDE, Kind.CLOCK, Kind.SIGN}
                if mark.kind is Kind.AREA or (mark.kind is Kind.PART and mark.cue):
                    subject.rest += [m for m in phrase if m.kind in kept]
                elif mark.kind is Kind.TISSUE:
                    subject.rest += [m for m in phrase if m.kind is Kind.SIDE]
    found[-1].rest += run
    return found


def _describes_another(marks: list[Mark], index: int) -> bool:
    """Say whether a feature is that of a neighbouring word: "shadowing from the scar"."""
    mark, following = marks[index], at(marks, index + 1)
    if mark.kind is Kind.TERM:
        listed = {Kind.COMMA, Kind.TERM} if _follows_a(marks, index) else set()
        sign = at(marks, index + len(after(marks, index, listed | {Kind.FILLER})) + 1)
        if sign.kind is Kind.SIGN and sign.concept in {"calcifications", "halo"}:
            return sign.text.lower() != "calcified"
        rest = after(marks, index, FEATURES | {Kind.WORD, Kind.COMMA, Kind.SIZE, Kind.FILLER})
        head = at(marks, index + len(rest) + 1)
        return following.kind is Kind.WORD and head.kind not in NOUNS | {Kind.NAME, Kind.SIDE}
    if mark.kind is not Kind.SIGN or mark.value not in {"shadowing", "present"}:
        return False
    if mark.concept == "halo":
        return False
    link = after(marks, index, {Kind.VERB, Kind.PRESENT, Kind.ABSENT, Kind.WORD, Kind.COLON})
    place = index + len(link) + 1
    if at(marks, place).kind is Kind.PLACE:
        place += len(after(marks, place, {Kind.THE, Kind.A, Kind.WORD, Kind.ANOTHER, Kind.SIDE}))
        owner = at(marks, place + 1)
        return owner.kind in {Kind.THING, Kind.TISSUE}
    nearby = any(m.text.lower() in {"adjacent", "nearby"} for m in marks[max(0, index - 2) : index])
    return at(marks, place).value == "away" or nearby


def _follows_a(marks: list[Mark], index: int) -> bool:
    adjectives = before(marks, index, {Kind.COMMA, Kind.TERM, Kind.FILLER})
    return at(marks, index - len(adjectives) - 1).kind is Kind.A


def _noun_phrase(run: list[Mark], noun: Mark, subject: Mention, opener: Mark) -> list[Mark]:
    """Return the end of `run` that belongs to the noun."""
    if noun.value == "away":
        return []
    introduced = any(mark.kind in _DETERMINERS for mark in run)
    first = subject.noun is None and not any(mark.kind in FEATURES for mark in subject.rest[-9:])
    if first and noun.kind is Kind.MASS:
        return run
    for place in range(len(run) - 1, -1, -1):
        if run[place].kind in JOINS:
            adjectives = at(run, place - 1).kind is at(run, place + 1).kind is Kind.TERM
            governed = introduced or first or opener.kind in {Kind.HAS, Kind.PLACE}
            loose = introduced and at(run, place - 1).kind not in {Kind.SIGN, Kind.NAME}
            if not ((adjectives and governed) or loose):
                return run[place + 1 :]
    return run


def _takes_over(mention: Mention, subject: Mention, opener: Mark, following: Mark) -> bool:
    """Say whether the rest of the sentence is about this noun, and settle whether it is a mass."""
    noun = mention.noun
    assert noun is not None
    named = subject.noun is not None
    attached = opener.kind in {Kind.HAS, Kind.PLACE, Kind.SAME} or noun.value == "away"
    if noun.kind is Kind.AREA:
        inside = any(mark.text.lower() in _INSIDE for mark in mention.phrase)
        contained = opener.text.lower().startswith(("with", "contain", "has"))
        described = mention.leads_with(Kind.TERM) or following.kind is Kind.COLON
        pointed = mention.leads_with(Kind.THE) and following.kind in {Kind.VERB, Kind.HAS}
        if inside or contained or (named and attached) or not (described or pointed):
            return False
        noun.kind = Kind.MASS
    if noun.kind is Kind.MASS:
        if noun.value == "plural" and following.kind is Kind.COLON and not mention.phrase:
            noun.value = ""  # The heading "Masses:".
        return not (named and opener.kind is Kind.PLACE)
    if noun.kind is Kind.PART:
        return following.kind in {Kind.VERB, Kind.COLON} and not attached
    if noun.stance is not Stance.AFFIRMED:
        return noun.kind is Kind.THING and following.kind is Kind.HAS
    if attached and (named or subject.all(*FEATURES)):
        introduced = noun.kind is Kind.THING and opener.kind is Kind.HAS
        return introduced and mention.leads_with(Kind.A) is not None
    return opener.kind is not Kind.SAME


def _hand_over(subject: Mention, mention: Mention, opener: Mark) -> None:
    """Move to a new subject what was said ahead of it: "at 2 o'clock there is a mass"."""
    assert mention.noun is not None
    pointed = subject.leads_with(Kind.THE) and opener.text.lower() in {"is", "was"}
    mention.renames = opener.kind is Kind.SAME or bool(pointed and mention.leads_with(Kind.A))
    lead = before(subject.rest, len(subject.rest), frozenset(Kind) - FEATURES - {Kind.BREAK})[::-1]
    if subject.noun is None:
        if opener.kind is Kind.PLACE and mention.noun.kind is Kind.MASS:
            mention.rest, subject.rest = subject.rest, []  # "Shadowing behind the mass".
            mention.renames = bool(mention.features) and not mention.leads_with(*FEATURES)
            return
    elif subject.noun.kind is Kind.MASS:
        joins = [place for place, mark in enumerate(lead) if mark.kind in {Kind.AND, Kind.COMMA}]
        ands = [place for place in joins if lead[place].kind is Kind.AND]
        whole = at(subject.rest, len(subject.rest) - len(lead) - 1).kind is Kind.BREAK
        cut = 0 if whole and len(lead) < len(subject.rest) else (ands or joins or [len(lead)])[-1]
        lead = lead[cut:]
    else:
        lead = [*subject.phrase, *lead] if not subject.all(*FEATURES) else lead
    moved = {Kind.SIDE, Kind.CLOCK, Kind.ANOTHER, Kind.ALL}
    lead = [mark for mark in lead if mark.kind in moved]
    mention.phrase = lead + mention.phrase
    subject.rest = [mark for mark in subject.rest if mark not in lead]
