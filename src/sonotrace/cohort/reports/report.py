"""Read the concepts and the category out of a report's text."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sonotrace.cohort.reports.marks import Kind, Mark, Stance, at
from sonotrace.cohort.reports.mass import Mass
from sonotrace.cohort.reports.mentions import mentions
from sonotrace.cohort.reports.roster import Roster
from sonotrace.cohort.reports.senses import resolve
from sonotrace.cohort.reports.sentences import Section, sentences
from sonotrace.cohort.reports.stance import weigh
from sonotrace.cohort.reports.tagging import tag
from sonotrace.cohort.reports.timeline import Timeline, is_sonographic
from sonotrace.errors import SonotraceError
from sonotrace.lexicon import CONCEPTS, Descriptor

MAX_SENTENCE = 500
"""The most marks in a sentence. The bound keeps reading linear in time; a long one has 60."""

_SIDES = {"left", "right"}


@dataclass(frozen=True)
class Report:
    """What a report says of the mass in an image.

    Attributes:
        descriptors: By concept. One that is unmentioned, hedged or disputed is left out.
        phrases: The few words that each descriptor came from, and never the text between them.
        birads: The category, if the report gives this breast exactly one.
    """

    descriptors: Mapping[str, Descriptor] = field(default_factory=dict)
    phrases: Mapping[str, str] = field(default_factory=dict, repr=False)
    birads: str | None = None


def read_report(text: str, side: str | None = None) -> Report:
    """Read an English report. With `side`, "left" or "right", only that breast's masses count."""
    if side is not None and side not in _SIDES:
        raise SonotraceError('The side of a report must be "left" or "right", or be left out.')
    roster, timeline = Roster(), Timeline()
    categories: list[tuple[str, str | None]] = []
    tagged = [(sentence, tag(sentence.text)) for sentence in sentences(text)]
    if any(len(marks) > MAX_SENTENCE for _, marks in tagged):
        return Report()
    title = [
        mark for sentence, marks in tagged if sentence.section is Section.TITLE for mark in marks
    ]
    if any(mark.kind is Kind.MODALITY for mark in title) and not any(
        is_sonographic(marks) for _, marks in tagged
    ):
        return Report()
    for sentence, marks in tagged:
        if sentence.section is Section.TITLE:
            roster.read(mentions([mark for mark in marks if mark.kind is Kind.SIDE]), False)
        timeline.saw_other_modality |= sentence.section is Section.MODALITY
        if sentence.section not in {Section.FINDINGS, Section.SUMMARY}:
            continue
        if sentence.opens_paragraph:
            timeline.away = None
        marks = timeline.current(marks)
        weigh(marks)
        resolve(marks)
        roster.summary = sentence.section is Section.SUMMARY
        roster.summary_teaches = not timeline.saw_other_modality
        categories += _categories(marks, roster.side)
        roster.read(mentions(marks), sentence.numbered)

    named = {mark.value for _, marks in tagged for mark in marks if mark.kind is Kind.SIDE}
    if side is not None and named == _SIDES - {side}:
        return Report()
    everywhere = roster.masses()
    masses = [mass for mass in everywhere if side is None or mass.place.side in {None, side}]
    agreed = {name: value for name in CONCEPTS if (value := _agreed(masses, name))}
    return Report(
        {name: descriptor for name, (descriptor, _) in agreed.items()},
        {name: phrase for name, (_, phrase) in agreed.items()},
        _category(categories, side, len(masses) == len(everywhere)),
    )


def _agreed(masses: list[Mass], name: str) -> tuple[Descriptor, str] | None:
    values = [mass.describe(name) for mass in masses]
    return values[0] if len({value and value[0] for value in values}) == 1 else None


def _categories(marks: list[Mark], side: str | None) -> list[tuple[str, str | None]]:
    """Return each category in a sentence, with the breast last named. A doubtful one is ""."""
    found = []
    trailing = next((m for m in marks if m.kind in {Kind.SIDE, Kind.CATEGORY}), at(marks, -1))
    for index, mark in enumerate(marks):
        if mark.kind is Kind.SIDE:
            side = mark.value if mark.value in _SIDES else None
        elif mark.kind is Kind.CATEGORY:
            if trailing.kind is Kind.CATEGORY:  # "BI-RADS 4 on the left".
                sides = [m.value for m in marks[index : index + 5] if m.kind is Kind.SIDE]
                side = sides[0] if sides and sides[0] in _SIDES else side
            doubted = at(marks, index - 1).kind in {Kind.NOT, Kind.MAYBE, Kind.POSSIBLE}
            found.append(
                ("" if doubted or mark.stance is not Stance.AFFIRMED else mark.value, side)
            )
    return found


def _category(found: list[tuple[str, str | None]], side: str | None, all_here: bool) -> str | None:
    """Choose this breast's category. A lone one covers the exam, so needs every mass to be here."""
    if side is None or len(found) == 1:
        given = {category for category, _ in found} if all_here else set()
    else:
        given = {category for category, where in found if where in {None, side}}
    if given & {"4A", "4B", "4C"}:
        given.discard("4")
    return given.pop() or None if len(given) == 1 else None
