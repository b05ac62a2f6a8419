"""A draft finding: descriptors, and never a category, a probability or advice."""

from sonotrace.inference.assessment import Status
from sonotrace.lexicon import CONCEPTS
from sonotrace.service.desk import Reading


def size_in_words(reading: Reading) -> str | None:
    """Return "12 x 8 mm", if the model outlined the mass and the file gives a scale."""
    contour = reading.own.contour
    if contour is None or contour.millimetres is None:
        return None
    length, breadth = (max(round(side), 1) for side in contour.millimetres)
    return f"{length} \N{MULTIPLICATION SIGN} {breadth} mm"


def draft_finding(reading: Reading) -> str:
    """Return the text, which says what the reader has not checked. No answer gives none."""
    said = reading.review.descriptors
    levels = reading.own.findings | said
    size = size_in_words(reading)
    if reading.own.status is not Status.OK or not (levels or size):
        return ""
    words = {name: name.replace("_", " ") for name in CONCEPTS if name in levels}
    sentences = [f"Mass, about {size} by automatic outline." if size else "Mass."]
    sentences += [f"{word.capitalize()}: {levels[name]}." for name, word in words.items()]
    if unchecked := [word for name, word in words.items() if name not in said]:
        sentences.append(f"Read by software and not confirmed: {', '.join(unchecked)}.")
    return " ".join(sentences)
