"""The picture in the secondary capture: the frame, the outline on it, and the answer below it."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sonotrace.imaging.dicom.scope import MAKER
from sonotrace.imaging.frames import Pixels
from sonotrace.inference.assessment import Assessment
from sonotrace.pacs.region import polygon
from sonotrace.pacs.wording import VERSION, cautions, remarks, spoken, verdict

_LEAST_WIDTH = 512
_LETTERS_ACROSS, _LARGEST_LETTER = 38, 48
# One colour whatever the answer: a green outline would declare the mass benign.
_MARK, _TEXT, _SMALL_PRINT = (255, 200, 0), (255, 255, 255), (185, 185, 185)

_Colour = tuple[int, int, int]
_Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def draw_overlay(frame: Pixels, answer: Assessment) -> Pixels:
    """Return RGB with the frame unscaled at the top left. No word covers any of it."""
    height, width = frame.shape[0], max(frame.shape[1], _LEAST_WIDTH)
    size = min(width // _LETTERS_ACROSS, _LARGEST_LETTER)
    font, step = ImageFont.load_default(size), round(1.4 * size)
    lines = [
        (line, colour)
        for paragraph, colour in _caption(answer)
        for line in _wrapped(paragraph, font, width - 2 * size)
    ]
    picture = Image.new("RGB", (width, height + step * (len(lines) + 1)))
    picture.paste(Image.fromarray(frame))
    draw = ImageDraw.Draw(picture)
    if (points := polygon(answer)) is not None:
        draw.line((points - 0.5).round().ravel().tolist(), _MARK, max(1, width // 500))
    for row, (line, colour) in enumerate(lines):
        draw.text((size, height + step * (row + 0.5)), line, colour, font)
    return np.asarray(picture)


def _caption(answer: Assessment) -> Iterator[tuple[str, _Colour]]:
    yield verdict(answer), _MARK
    for name, level in answer.findings.items():
        yield f"{spoken(name)}: {level}", _TEXT
    if answer.contour and answer.contour.millimetres:
        yield "size: {:.0f} x {:.0f} mm".format(*answer.contour.millimetres), _TEXT
    for line in remarks(answer):
        yield line, _TEXT
    for line in (*cautions(answer.card), f"{MAKER} {VERSION}, model {answer.card.id}"):
        yield line, _SMALL_PRINT


def _wrapped(paragraph: str, font: _Font, width: int) -> Iterator[str]:
    line = ""
    for word in paragraph.split():
        if line and font.getlength(f"{line} {word}") > width:
            yield line
            line = ""
        line = f"{line} {word}".lstrip()
    yield line
