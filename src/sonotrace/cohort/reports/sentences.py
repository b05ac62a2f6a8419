"""Undo a report's layout: hard wraps, headings, lists and forms become sentences in sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from sonotrace.cohort.reports.wording import OTHER_MODALITY, ULTRASOUND


class Section(Enum):
    """What a part of a report is about."""

    FINDINGS = auto()
    SUMMARY = auto()
    TITLE = auto()
    MODALITY = auto()  # Any but ultrasound.
    CONTEXT = auto()  # History, pathology, advice: not what this scan shows.


@dataclass(frozen=True)
class Sentence:
    """One sentence, list item or field of a form."""

    text: str
    section: Section
    opens_paragraph: bool
    numbered: bool


_QUALIFIER = r"(?:(?:left|right|bilateral|breasts?|targeted|diagnostic|screening|digital) ){0,4}"
_TAIL = (
    r"(?: (?:findings?|reports?|results?|of|the|left|right|both|breasts?|exam(?:ination)?)){0,5}"
    r"(?: ?\([^()]{0,40}\))?"
)
_HEADINGS = {
    "CONTEXT": r"(?:(?:clinical|relevant|past|family|medical|surgical) ){0,2}(?:history|hx"
    r"|indications?(?: for \w+)?|information|details|data|question)|reason for \w+|referral"
    r"|comparisons?(?: to previous \w+| stud\w+)?|(?:prior|previous|outside)(?: \w+){0,3}|priors"
    r"|(?:surgical |histo)?pathology(?: results?| report)?|histology|recommendations?|plan"
    r"|management|(?:physical|clinical) (?:exam\w*|findings)(?: results)?|clinical",
    "MODALITY": rf"{_QUALIFIER}(?:{OTHER_MODALITY}|mammographic){_TAIL}",
    "ULTRASOUND": rf"{_QUALIFIER}{ULTRASOUND}{_TAIL}",
    "SUMMARY": r"(?:(?:final|overall) )?(?:impressions?|conclusions?|summary|opinion|assessment"
    r"|imp|diagnosis)",
    "FINDINGS": r"(?:current |today's )?findings|report|description|results?|addendum|today"
    r"|current(?: exam\w*| study| ultrasound)?",
    "TITLE": r"exam(?:ination)?|study|procedure(?: reported)?|technique",
}
_ANY_HEADING = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _HEADINGS.items())
_HEADING = re.compile(rf"(?:{_ANY_HEADING})(?: ?:| -+ |\.?$)", re.IGNORECASE)
_FIELD = (
    r"(?:(?:mass|lesion|internal|associated|echogenic|hyperechoic|skin|suspicious|surgical"
    r"|background|parenchymal|tissue|node) ){0,2}"
    r"(?:shape|margins?|orientation|echo ?pattern|echogenicity|size|location"
    r"|posterior(?: acoustic)?(?: features?)?|calcifications?|halo|rind"
    r"|vascularity|(?-i:FINDINGS|IMPRESSION|CONCLUSION|HISTORY|COMPARISON|RECOMMENDATION))"
)
_FIELDS = re.compile(rf"\b{_FIELD} ?[:=]", re.IGNORECASE)
_COLUMNS = re.compile(
    rf"^[ |]*({_FIELD}|(?:posterior )?(?:shadowing|enhancement))"
    r"(?: {0,40}(?:\.{2,}|[\t|])[ \t]*| {2,}| (?=no *$))",
    re.IGNORECASE | re.MULTILINE,
)
_LABELLED = re.compile(r"[\w/#() -]{1,32}(?::(?!\d)|=| - )")
_BULLET = re.compile(r"(?:[-*\u2022\u00b7>]+ ?|(?P<number>\(?#?\d\d?[.)] |#\d\d?:? ))")
_STOP = re.compile(
    r"(?<=[.!])(?<!\bvs\.)(?<!\bpost\.)(?<!\bapprox\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[lr]t\.)"
    r"(?<!\bcat\.)(?<!\birreg\.)(?<!\bcirc\.)(?<!^\d\.)(?<![.:] \d\.)(?: |(?=[a-z]{3}))",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(
    r"(?:[,:]|\w-|\b(?:an?|the|and|n?or|of|with|without|is|are|not|in|at|to|than|posterior|acoustic"
    r"|has|possibl[ey]|echogenic|internal|associated)|(?<![:=-] )\bno)$",
    re.IGNORECASE,
)
_UNTICKED = re.compile(r"(?:\[ ?\]|\( \)|\u2610)[^\[(\u2610-\u2612\n]{0,40}")
_PLAIN = str.maketrans(
    {"\u2010": "-", "\u2011": "-", "\u2013": "-", "\u2014": " - ", "\u2019": "'", "\u00ad": None}
    | {"\u200b": None, "\ufeff": None, "\ufb01": "fi", "\ufb02": "fl", "_": " ", "*": " "}
)


def sentences(text: str) -> Iterator[Sentence]:
    """Yield the report's sentences in order. A heading is a sentence of its own section."""
    text = _UNTICKED.sub(" ", text.translate(_PLAIN))
    text = _COLUMNS.sub(r"\1: ", "\n".join(text.splitlines()))
    pieces = [
        (piece, _HEADING.match(piece), opens and not place, not place)
        for line, opens in _unwrapped(text)
        for place, piece in enumerate(_pieces(line))
    ]
    names = [heading.lastgroup if heading else None for _, heading, _, _ in pieces]
    last_findings = max(
        (index for index, name in enumerate(names) if name in {"FINDINGS", "ULTRASOUND"}), default=0
    )
    section = outer = Section.FINDINGS
    empty = True
    for index, (piece, heading, opens, starts_line) in enumerate(pieces):
        if heading:
            name = "FINDINGS" if heading.lastgroup == "ULTRASOUND" else str(heading.lastgroup)
            subheading = heading.lastgroup == "FINDINGS" and empty
            if not (subheading and section in {Section.MODALITY, Section.CONTEXT}):
                summed_up = heading.lastgroup == "ULTRASOUND" and outer is Section.SUMMARY
                section = Section.SUMMARY if summed_up else Section[name]
            outer = section if section in {Section.FINDINGS, Section.SUMMARY} else outer
            yield Sentence(heading[0], section, True, False)
            piece, empty = piece[heading.end() :].strip(), True
        elif not empty and index > last_findings and _resumes(section, piece, opens, starts_line):
            section, opens = outer, True
        bullet = _BULLET.match(piece)
        if piece := piece[bullet.end() :] if bullet else piece:
            yield Sentence(piece, section, opens, bool(bullet and bullet["number"]))
            empty = False


def _resumes(section: Section, sentence: str, opens_paragraph: bool, starts_line: bool) -> bool:
    """Say whether findings that have no heading of their own begin here."""
    if section is Section.TITLE:
        return True
    scanned = re.match(rf"(?:\w+ ){{0,2}}(?:{ULTRASOUND}|bi-?rads)\b", sentence, re.IGNORECASE)
    if section is Section.MODALITY:
        return bool(scanned)
    return section is Section.CONTEXT and (bool(scanned) or opens_paragraph or starts_line)


def _unwrapped(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each line as it was before wrapping, and whether it opens a paragraph."""
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    for paragraph in filter(None, (block.strip() for block in lines.split("\n\n"))):
        first, *rest = paragraph.split("\n")
        width = max(map(len, (first, *rest)))
        prose = "." in (paragraph[-1], first[-1]) or ". " in paragraph
        parts, opens = [first], True
        for line in rest:
            if not _continues(parts[-1], line, width, prose):
                yield " ".join(parts), opens
                parts, opens = [], False
            parts.append(line)
        yield " ".join(parts), opens


def _continues(line: str, following: str, width: int, prose: bool) -> bool:
    if _BULLET.match(following) or _HEADING.fullmatch(line) or _FIELDS.match(following):
        return False
    if _UNFINISHED.search(line[-16:]):
        return not (line.endswith(":") and _LABELLED.match(following))
    if _HEADING.match(following) and following[0].isupper():
        return False
    word = following.split()[0]
    if word.istitle() or (_LABELLED.match(following) and not word.islower()):
        return False
    full = len(line) + len(word) >= max(0.8 * min(width, 72), 20 if prose else 55)
    return full or (prose and word.islower())


def _pieces(line: str) -> Iterator[str]:
    """Split a line at full stops, and before each field of a form."""
    for sentence in _STOP.split(re.sub(r"(?<=\w)- (?=\w)", "-", line)):
        form = re.search("[:=]", sentence)
        starts = [field.start() for field in _FIELDS.finditer(sentence, form.end())] if form else []
        for start, end in zip([0, *starts], [*starts, len(sentence)], strict=True):
            if piece := sentence[start:end].strip():
                yield piece
