"""What the page is told. It does no arithmetic of its own on any of it."""

from sonotrace.inference.assessment import Status
from sonotrace.inference.card import Calibration, ModelCard
from sonotrace.lexicon import CONCEPTS
from sonotrace.service.desk import Reading
from sonotrace.service.finding import draft_finding, size_in_words
from sonotrace.service.worklist import Entry

Json = dict[str, object]


def row_view(entry: Entry, reading: Reading | None) -> Json:
    """Return a line of the worklist. An entry that has not been read yet is `waiting`."""
    row: Json = {"id": entry.id, "name": entry.name, "uploaded": entry.uploaded}
    if reading is None:
        return row | {"status": "waiting"}
    answer = reading.corrected
    return row | {
        "status": answer.status,
        "probability": answer.probability,
        "decision": answer.decision,
        "reviewed": reading.review.teaches,
    }


def suspicion(reading: Reading | None) -> float:
    """Rank an entry. No answer ranks at the threshold, so that it is not lost at the bottom."""
    if reading is None:
        return -1
    answer = reading.corrected
    return answer.card.threshold if answer.probability is None else answer.probability


def scan_view(entry: Entry, reading: Reading) -> Json:
    """Return everything about one scan."""
    own, answer, pointer = reading.own, reading.corrected, reading.review.pointer
    answered = answer.status is Status.OK
    shown = next(at for at in (own.frame, pointer.frame, reading.frames // 2) if at is not None)
    return row_view(entry, reading) | {
        "note": answer.note,
        "model": _model_view(answer.card),
        "frames": reading.frames,
        "frame": shown,
        "outline": own.contour.points if own.contour else None,
        "box": pointer.box or own.box,
        "pointer": pointer.model_dump(),
        "redirected": reading.redirected,
        "size": size_in_words(reading),
        "own_probability": own.probability,
        "log_odds": answer.log_odds,
        "base": answer.base,
        "base_probability": None if answer.base is None else Calibration().probability(answer.base),
        "descriptors": [_descriptor_view(name, reading) for name in CONCEPTS if answered],
        "check": answer.most_worth_checking,
        "finding": draft_finding(reading),
        "undoable": reading.undoable,
    }


def _descriptor_view(name: str, reading: Reading) -> Json:
    said, own = reading.review.descriptors.get(name), reading.own.concepts.get(name)
    levels = [*CONCEPTS[name].levels, *(own.concept.words if own else ()), *filter(None, [said])]
    view: Json = {"name": name, "said": said, "levels": list(dict.fromkeys(levels))}
    if own is None:
        return view | {"learned": False}
    return view | {
        "learned": True,
        "used": reading.corrected.concepts[name].corrected,
        "reported": own.concept.reported > 0,
        "level": reading.own.findings.get(name),
        "confidence": own.confidence,
        "score": own.score,
        "initial_level": own.initial_level,
        "initial_score": own.initial_score,
        "push": reading.corrected.pushes[name],
    }


def _model_view(card: ModelCard) -> Json:
    tally, point = card.training.calibration, card.operating_point
    return {
        "id": card.id,
        "locates": card.preprocessing.zoom is not None,
        "explains": bool(card.concepts),
        "threshold": card.threshold,
        "images": point.images if point else tally.benign + tally.malignant,
        "cancers": point.cancers if point else tally.malignant,
        "missed": point.missed if point else None,
        "notes": card.training.notes,
    }
