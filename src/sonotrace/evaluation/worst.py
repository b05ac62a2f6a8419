"""The worst errors, as pictures. Unlike the report, this page is patient data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw

from sonotrace.cohort.case import Label
from sonotrace.evaluation.outcomes import ranking_score
from sonotrace.evaluation.scored import Scored
from sonotrace.imaging import UnreadableError, UnsupportedError, read_scans
from sonotrace.inference.assessment import Decision
from sonotrace.inference.frames import MOST_FRAMES
from sonotrace.pages import jpeg_url, write_page

WORST = "errors-patient-data.html"
_SHOWN = 12
_SIDE = 480


@dataclass(frozen=True)
class Gallery:
    """Errors of one kind: how many there are, and the worst, each with a JPEG if it has one."""

    title: str
    total: int
    shown: list[tuple[Scored, str | None]]


def write_worst(masses: Sequence[Scored], folder: Path, *, synthetic: bool) -> None:
    """Write the page of missed cancers, false alarms and unanswered images."""
    ranked = sorted(masses, key=lambda one: ranking_score(one.answer))
    cancers = [one for one in ranked if one.case.label is Label.MALIGNANT]
    benign = [one for one in reversed(ranked) if one.case.label is Label.BENIGN]
    kinds = (
        ("Cancers below the threshold", cancers, Decision.BELOW_THRESHOLD),
        ("Cancers with no answer", cancers, None),
        ("Benign masses called suspicious", benign, Decision.SUSPICIOUS),
        ("Benign masses with no answer", benign, None),
    )
    galleries = []
    for title, cases, decision in kinds:
        if wrong := [one for one in cases if one.answer.decision is decision]:
            galleries.append(Gallery(title, len(wrong), [(o, _picture(o)) for o in wrong[:_SHOWN]]))
    write_page(
        folder / WORST,
        "sonotrace.evaluation",
        "templates/worst.html",
        galleries=galleries,
        synthetic=synthetic,
    )


def _picture(one: Scored) -> str | None:
    frame, pane = one.answer.frame, one.answer.pane
    try:
        scans = read_scans(one.case.image, MOST_FRAMES)
        scan = max(scans, key=lambda scan: (scan.frame == frame, scan.pane == pane))
    except UnreadableError, UnsupportedError:
        return None
    image = Image.fromarray(scan.pixels).convert("RGB")
    image.thumbnail((_SIDE, _SIDE))
    if box := one.answer.box:
        x, y = box.x - scan.origin[0], box.y - scan.origin[1]
        scale = image.width / scan.pixels.shape[1]
        corners = [scale * edge for edge in (x, y, x + box.width, y + box.height)]
        ImageDraw.Draw(image).rectangle(corners, outline="#ffd23f", width=2)
    return jpeg_url(image, quality=88)
