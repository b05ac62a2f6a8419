"""Tell a new mass from one that is mentioned again."""

import re
from dataclasses import replace

from sonotrace.cohort.reports.marks import FEATURES, Kind, Mark, Stance
from sonotrace.cohort.reports.mass import Mass, Place
from sonotrace.cohort.reports.mentions import Mention

MAX_MASSES = 30
"""Beyond this many the text is no single report, and nothing is read from it."""

_OPPOSITE = {"left": "right", "right": "left"}
_OF_A_MASS = {"shape", "margin", "orientation"}
_LOCATING = {"location", "side", "laterality", "site", "position", "it", "this"}


class Roster:
    """The masses of a report so far, and which of them the text is about."""

    def __init__(self) -> None:
        self.side: str | None = None
        """The breast that the text is about."""
        self.summary = False
        """Whether the text is restating the findings."""
        self.summary_teaches = True
        self._masses: list[Mass] = []
        self._topic: list[Mass] | None = None
        """None before any subject, and empty while the subject is no mass."""
        self._other_subjects = False
        self._sentence = 0

    def masses(self) -> list[Mass]:
        """Return every mass that an image could show."""
        if len(self._masses) > MAX_MASSES:
            return []
        alone = len(self._masses) == 1 and not self._other_subjects
        return [
            mass
            for mass in self._masses
            if not mass.itemised and (mass.named or mass.concepts & _OF_A_MASS or alone)
        ]

    def read(self, mentions: list[Mention], numbered: bool) -> None:
        """Take in one sentence."""
        self._sentence += 1
        for order, mention in enumerate(mentions):
            if len(self._masses) > MAX_MASSES:
                return
            noun = mention.noun
            place = self._place(mention)
            if noun is None:
                self._continue(mention, place, numbered and len(mentions) == 1)
            elif noun.kind is Kind.MASS and noun.stance is not Stance.DENIED:
                self._topic = self._identify(mention, place, numbered and order == 1, order > 1)
                self._tell(mention, place)
            else:
                self._other_subjects = True
                if noun.kind is Kind.THING and noun.stance is Stance.AFFIRMED:
                    self._topic = []
                elif noun.kind is Kind.MASS or place.side:
                    self._topic = self._staying(place) if self._topic else self._topic
                    self._topic = self._topic or ([] if noun.kind is Kind.MASS else None)
            if sides := mention.all(Kind.SIDE):
                self.side = self._side(sides[-1:])

    def _staying(self, place: Place) -> list[Mass]:
        return [mass for mass in self._topic or [] if mass.place.allows(place)]

    def _side(self, marks: list[Mark]) -> str | None:
        sides = {
            _OPPOSITE.get(self.side or "") if mark.value == "opposite" else mark.value
            for mark in marks
        }
        return sides.pop() if len(sides) == 1 and sides <= _OPPOSITE.keys() else None

    def _place(self, mention: Mention) -> Place:
        sides = mention.all(Kind.SIDE)
        several = mention.noun is None or mention.noun.value == "plural"
        hours = [int(re.split(r"\D", mark.text)[0]) for mark in mention.all(Kind.CLOCK)]
        size = None
        for mark in mention.all(Kind.SIZE)[:1]:
            numbers = re.findall(r"\d+(?:\.\d+)?", mark.text.replace(",", "."))
            size = round(max(map(float, numbers)) * (10 if mark.text[-2] in "cC" else 1), 1)
        clock = hours[0] if len(set(hours)) == 1 else None
        return Place(self._side(sides if several else sides[:1]), clock, size)

    def _continue(self, mention: Mention, place: Place, numbered: bool) -> None:
        """Read words that have no noun: "Margins are indistinct", "Left breast:"."""
        marks = mention.rest
        if not marks:
            return
        if marks[0].text.lower() in _LOCATING and self._topic:
            mass = self._topic[-1]
            unsettled = not (mass.side_stated or (mass.concepts and mass.place.side))
            if place.side and unsettled and not self.summary:
                mass.place = replace(mass.place, side=place.side)
        if any(mark.kind is Kind.ALL or mark.value == "all" for mark in marks):
            if self._topic != []:
                self._topic = self._all(mention, place)
        elif self._topic is not None and (place.side or place.clock):
            moved = self._topic == [] or not self._staying(place)
            self._topic = None if moved else self._topic
        if numbered and marks[0].kind not in {Kind.NAME, Kind.SIGN}:
            self._topic = None
        kinds = [mark.kind for mark in marks[:3]]
        if kinds == [Kind.THE, Kind.WORD, Kind.VERB] and marks[0].text.lower() == "the":
            return  # An unknown subject: "The marker is hyperechoic".
        if self._topic is None and mention.features:
            known = self._candidates(place) if self.summary else []
            self._topic = known[:1] if len(known) == 1 else [] if known else None
            if self._topic is None:
                self._topic = [self._add(mention, place, named=False)]
        self._tell(mention, place)

    def _tell(self, mention: Mention, place: Place) -> None:
        for mass in self._topic or []:
            mass.side_stated |= place.side is not None
            if len(self._topic or []) == 1:
                mass.place = mass.place.filled(place)
            # With a mammogram in the report, the impression may blend the two exams.
            if self.summary_teaches or not self.summary or not mass.concepts:
                mass.hear(mention.features, self._sentence)

    def _candidates(self, place: Place) -> list[Mass]:
        return [
            mass
            for mass in self._masses
            if mass.place.allows(place)
            and not mass.itemised
            and (mass.named or mass.concepts & _OF_A_MASS)
        ]

    def _all(self, mention: Mention, place: Place) -> list[Mass] | None:
        """Return the masses that "both" or "they" stands for."""
        known = self._candidates(Place(place.side))
        if len(known) > 2 or any(mass.count != 1 for mass in known):
            recent = self._candidates(Place(place.side or self.side))
            groups = [mass for mass in recent if mass.count != 1]
            return groups[-1:] or recent or None
        return known or None

    def _identify(self, mention: Mention, place: Place, numbered: bool, later: bool) -> list[Mass]:
        """Return the masses that a noun stands for, adding one if it is new."""
        noun = mention.noun
        assert noun is not None
        known = self._candidates(place if self.summary else place.filled(Place(self.side)))
        pointed = mention.leads_with(Kind.THE, Kind.ALL) is not None
        another = mention.leads_with(Kind.ANOTHER) is not None and not pointed
        if label := _label(mention):
            return [self._labelled(mention, place, label, known)]
        bare = place == Place() and not mention.leads_with(*FEATURES)
        guessed = noun.stance is Stance.HEDGED or later
        if self._topic and not another and (mention.renames or (bare and guessed)):
            several = noun.value == "plural" and not mention.renames
            if not several and self._staying(place):
                return self._topic
        if noun.value == "plural":
            again = pointed or self.summary or noun.text.lower().startswith(("e", "neither"))
            known = self._candidates(Place(place.side)) if again else []
            if len(known) > 1 or any(mass.count != 1 for mass in known):
                certain = len(known) <= 2 or not self.summary
                return known if certain and (pointed or len({m.count for m in known}) == 1) else []
        elif self.summary and known:
            sized = [m for m in known if m.place.millimetres == place.millimetres is not None]
            if not (another and len(known) == 1 and known == self._topic and later):
                return known if len(known) == 1 else sized if len(sized) == 1 else []
        elif pointed and (known := known or self._candidates(place)):
            mass = (self._staying(place) or known)[-1]
            if mass.count == 1:
                return [mass]
        elif known and not another and not numbered and _is_again(mention, place, known[-1]):
            return known[-1:]
        return [self._add(mention, place)]

    def _labelled(self, mention: Mention, place: Place, label: str, known: list[Mass]) -> Mass:
        for mass in reversed(known if mention.leads_with(Kind.A) is None or self.summary else []):
            if mass.label == label:
                return mass
        singles = [mass for mass in self._masses if mass.count == 1 and mass.named]
        if self.summary or mention.leads_with(Kind.THE) or label == "1":
            if label.isdigit() and 0 < int(label) <= len(singles):
                mass = singles[int(label) - 1]
                if mass.label is None and mass.place.allows(place):
                    return mass
            if self.summary and len(known) == 1 and known[0].count == 1 and label in {"1", "large"}:
                return known[0]
        return self._add(mention, place, label=label)

    def _add(
        self, mention: Mention, place: Place, *, label: str | None = None, named: bool = True
    ) -> Mass:
        count: int | None = 1
        if mention.noun is not None and mention.noun.value == "plural":
            number = mention.leads_with(Kind.COUNT)
            count = int(number.value) if number else None
        if not mention.all(Kind.SIDE):
            place = place.filled(Place(self.side))
        mass = Mass(place, count, label, named)
        for group in reversed(self._masses if count == 1 else []):
            singled_out = label or mention.leads_with(Kind.THE) or not named
            counted = group.count is not None and not mention.leads_with(Kind.ANOTHER)
            open_ = group.count != 1 and not group.itemised and group.place.allows(place)
            if open_ and (singled_out or (counted and not group.concepts)):
                mass.statements, mass.concepts = list(group.statements), set(group.concepts)
                group.members.append(mass)
                break
        self._masses.append(mass)
        return mass


def _label(mention: Mention) -> str | None:
    assert mention.noun is not None
    if mention.noun.value == "label":
        return re.split(r"[ #.-]", mention.noun.text)[-1]
    label = mention.leads_with(Kind.LABEL)
    return label.value if label and mention.noun.value != "plural" else None


def _is_again(mention: Mention, place: Place, mass: Mass) -> bool:
    """Say whether a noun with no "the" is still the mass that was last described."""
    sizes = {place.millimetres, mass.place.millimetres}
    if mass.count != 1 or (len(sizes) > 1 and None not in sizes):
        return False
    if not mass.concepts and not mass.place.millimetres:
        return True
    if place.clock and place.clock == mass.place.clock and len(sizes) == 1 and None not in sizes:
        return True
    introduced = mention.leads_with(Kind.A, Kind.TERM, Kind.SIZE, Kind.CLOCK)
    return not introduced and not mass.concepts & {mark.concept for mark in mention.features}
