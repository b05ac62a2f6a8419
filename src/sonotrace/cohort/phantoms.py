"""Synthetic speckle phantoms, with outlines and some reports. No patient was scanned."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.special import expit

from sonotrace.cohort.case import SYNTHETIC
from sonotrace.imaging import Grey, Outline
from sonotrace.parallel import in_parallel
from sonotrace.storage import write_csv

_HEIGHT, _WIDTH = 208, 240
_COLUMNS = ("image", "label", "patient", "dataset", "mask", "birads", "report")


@dataclass(frozen=True)
class Traits:
    """What a phantom's mass looks like."""

    irregular: bool
    tall: bool
    indistinct: bool
    anechoic: bool
    shadowing: bool

    def report(self) -> str:
        return (
            f"Synthetic phantom. There is an {'irregular' if self.irregular else 'oval'}, "
            f"{'anechoic' if self.anechoic else 'hypoechoic'} mass, "
            f"{'taller than wide' if self.tall else 'parallel to the skin'}, with "
            f"{'indistinct' if self.indistinct else 'circumscribed'} margins and posterior "
            f"{'shadowing' if self.shadowing else 'enhancement'}."
        )

    def category(self) -> str:
        signs = self.irregular + self.tall + self.indistinct + self.shadowing
        return ("3", "4A", "4B", "4C", "5")[signs]


def draw_traits(malignant: bool, random: np.random.Generator) -> Traits:
    """Make suspicious traits likelier in a malignant mass, but certain in none."""
    chances = (0.85, 0.6, 0.85, 0.02, 0.7) if malignant else (0.12, 0.08, 0.12, 0.35, 0.1)
    return Traits(*(random.random(5) < chances).tolist())


def draw_phantom(traits: Traits, random: np.random.Generator) -> tuple[Grey, Outline]:
    """Return a scan of layered tissue with one mass, and the mass's outline."""
    y, x = np.mgrid[:_HEIGHT, :_WIDTH].astype(np.float32)
    radius = random.uniform(24, 36)
    half_width, half_height = radius * np.array((0.8, 1.05) if traits.tall else (1.25, 0.7))
    across = (x - _WIDTH * random.uniform(0.3, 0.7)) / half_width
    down = (y - _HEIGHT * random.uniform(0.33, 0.5)) / half_height
    angle = np.arctan2(down, across)
    ripples = {3: 0.14, 5: 0.16} if traits.irregular else {3: 0.02}
    if traits.indistinct:
        ripples[11] = 0.06
    edge = 1 + sum(size * np.cos(n * angle + random.uniform(0, 7)) for n, size in ripples.items())
    depth = edge - np.hypot(across, down)
    inside = expit(depth / (0.15 if traits.indistinct else 0.02))
    beneath = expit((0.8 - np.abs(across)) / 0.12) * expit((down - 0.6) / 0.2) * (1 - inside)

    layers = ndimage.gaussian_filter(random.standard_normal(y.shape), (2.5, 18))
    echo = np.exp(0.3 * layers / layers.std() - 0.6 * y / _HEIGHT + 0.8 * (y < 7))
    echo *= 1 - inside * (0.97 if traits.anechoic else 0.72)
    echo *= 1 + beneath * (-0.75 if traits.shadowing else 0.7)
    # Speckle is the envelope of many scatterers, blurred by the beam.
    scatter = ndimage.gaussian_filter(random.standard_normal((2, *y.shape)), (0, 0.8, 1.6))
    envelope = np.hypot(*scatter) / scatter.std()
    pixels = np.clip(random.uniform(105, 130) * (echo * envelope) ** 0.6, 0, 255)
    image = Image.fromarray(pixels.astype(np.uint8))
    ImageDraw.Draw(image).text((4, _HEIGHT - 14), "SYNTHETIC", fill=255)
    return np.asarray(image), depth > 0


def write_phantoms(folder: Path, patients: Iterable[int]) -> Path:
    """Write a cohort with one phantom for each number, which is its seed, and return its table.

    Two in five are malignant, and two in three have a report.
    """
    for name in ("images", "masks"):
        (folder / name).mkdir(parents=True)

    def write(patient: int) -> dict[str, str]:
        random = np.random.default_rng(patient)
        malignant = patient % 5 < 2
        traits = draw_traits(malignant, random)
        name = f"synthetic-{patient:03}"
        image, mask = f"images/{name}.png", f"masks/{name}.png"
        for layer, file in zip(draw_phantom(traits, random), (image, mask), strict=True):
            Image.fromarray(layer).save(folder / file)
        label = "malignant" if malignant else "benign"
        report = traits.report() if patient % 3 else ""
        cells = image, label, name, SYNTHETIC, mask, traits.category(), report
        return dict(zip(_COLUMNS, cells, strict=True))

    write_csv(folder / "cohort.csv", _COLUMNS, in_parallel(write, patients))
    return folder / "cohort.csv"
