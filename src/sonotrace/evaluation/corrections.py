"""What the results become when concepts are rounded to words, or set to the radiologist's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sonotrace.evaluation.contrast import Contrast, contrast
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.scored import Scored
from sonotrace.inference.assessment import Assessment
from sonotrace.lexicon import CONCEPTS
from sonotrace.records import Frozen

_NOISE = 2e-6


class Corrections(Frozen):
    """The model alone as `a` and corrected as `b`, on the images with something to correct.

    Attributes:
        in_turn: With up to one, two and more concepts corrected, the most doubtful first.
        alone: With one concept corrected, wherever the radiologist gave it.
    """

    in_turn: tuple[Contrast, ...]
    alone: dict[str, Contrast]


def rounded_to_words(masses: Sequence[Scored], outcomes: Outcomes) -> Contrast | None:
    """Compare the answers with those that the words shown would give by themselves."""
    answers = [one.answer for one in masses]
    if not any(answer.concepts for answer in answers):
        return None
    words = ({name: reading.level for name, reading in a.concepts.items()} for a in answers)
    return _against(outcomes, list(map(_with, answers, words, strict=True)))


def corrections(masses: Sequence[Scored], outcomes: Outcomes) -> Corrections | None:
    """Replace concepts with what the radiologist said, if one said anything."""
    known = [_radiologists_words(one) for one in masses]
    described = [(one.answer, words) for one, words in zip(masses, known, strict=True) if words]
    if not described:
        return None
    before = outcomes[np.array([bool(words) for words in known])]
    answers, in_turn = [answer for answer, _ in described], []
    for turn in range(max(map(len, known))):
        steps = (dict([*words.items()][turn : turn + 1]) for _, words in described)
        answers = list(map(_with, answers, steps, strict=True))
        in_turn.append(_against(before, answers))
    alone = {}
    for name in CONCEPTS:
        if any(name in words for words in known):
            answers = [
                _with(a, {name: said[name]} if name in said else {}) for a, said in described
            ]
            alone[name] = _against(before, answers)
    return Corrections(in_turn=tuple(in_turn), alone=alone)


def _against(before: Outcomes, answers: Sequence[Assessment]) -> Contrast:
    """Compare, letting equal words tie: the logit's 32-bit noise would rank them at random."""
    after = before.answered_by(answers)
    ordered = np.sort(after.scores)
    starts = ordered[np.diff(ordered, prepend=-1) > _NOISE]
    tied = starts[np.searchsorted(starts, after.scores, "right") - 1]
    return contrast(before, replace(after, scores=tied))


def _with(answer: Assessment, words: dict[str, str]) -> Assessment:
    return answer.corrected(**words) if words and answer.concepts else answer


def _radiologists_words(one: Scored) -> dict[str, str]:
    """Return the descriptors that the model has levels for, the most doubtful first."""
    words = {
        learned.name: CONCEPTS[learned.name].write(said)
        for learned in one.answer.card.concepts
        if (said := one.case.descriptors.get(learned.name))
        and all(learned.allowed_by(levels).any() for levels, _ in said.shares)
    }
    doubts = {name: _doubt(one.answer, name) for name in words if one.answer.concepts}
    return dict(sorted(words.items(), key=lambda item: -doubts.get(item[0], 0)))


def _doubt(answer: Assessment, name: str) -> float:
    """How far the model expects a correction to move the probability. The truth plays no part."""
    reading, logit = answer.concepts[name], answer.logit or 0
    probability = answer.card.calibration.probability
    shifts = [reading.concept.weight * (risk - reading.score) for risk in reading.concept.risks]
    moves = [abs(probability(logit + shift) - probability(logit)) for shift in shifts]
    return float(np.dot(moves, reading.edited))
