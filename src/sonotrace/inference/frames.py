"""One answer for a file that has several panes or frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from sonotrace.inference.assessment import Assessment, Status

MOST_FRAMES = 24
_STILLS_ONLY = "the probability is calibrated for stills, not for cine loops"


@dataclass(frozen=True)
class Sighting:
    """One pane's assessment, and how clearly the locator saw a mass there, from 0 to 1."""

    frame: int
    frames: int
    assessment: Assessment
    clarity: float = 0


def combine(sightings: Sequence[Sighting], *, asked_for: bool = False) -> Assessment:
    """Choose the sighting that speaks for the file, and say in its note how it was chosen.

    Panes may show different masses, so the most suspicious one speaks for its frame. Frames show
    one mass many times, and their maximum would only grow with the length of the loop: the
    median of the clearer half speaks for the file, unless one frame was `asked_for`.
    """
    by_frame = [list(panes) for _, panes in groupby(sightings, key=lambda seen: seen.frame)]
    frames = [max(panes, key=_suspicion) for panes in by_frame]
    answered = [seen for seen in frames if seen.assessment.status is Status.OK]
    if not answered:
        return min((seen.assessment for seen in sightings), key=_is_refusal)
    least = sorted(seen.clarity for seen in answered)[len(answered) // 2]
    clear = sorted((seen for seen in answered if seen.clarity >= least), key=_suspicion)
    chosen = clear[len(clear) // 2]
    notes = [chosen.assessment.note] if chosen.assessment.note else []
    if (panes := sum(seen.frame == chosen.frame for seen in sightings)) > 1:
        notes.append(f"the most suspicious of {panes} panes")
    if chosen.frames > 1 and asked_for:
        notes.append(f"frame {chosen.frame + 1} of {chosen.frames}, as chosen; {_STILLS_ONLY}")
    elif chosen.frames > 1:
        notes.append(
            f"frame {chosen.frame + 1} of {chosen.frames}, the median of the {len(clear)} "
            f"clearest among {len(frames)} assessed; {_STILLS_ONLY}"
        )
    frame = chosen.frame if chosen.frames > 1 else None
    return replace(chosen.assessment, note="; ".join(notes), frame=frame)


def _is_refusal(assessment: Assessment) -> bool:
    return assessment.status is Status.UNSUPPORTED


def _suspicion(sighting: Sighting) -> float:
    logit = sighting.assessment.logit
    return float("-inf") if logit is None else logit
