"""A service whose network is a few lines of arithmetic, so that answers can be worked out."""

import csv
import io
import math
from zipfile import ZipFile

import numpy as np
from fastapi.testclient import TestClient
from scipy.ndimage import gaussian_filter

from sonotrace.imaging.view import bounds
from sonotrace.inference.card import LearnedConcept, ModelCard, Preprocessing
from sonotrace.inference.runtime import Look

MASS, OTHER_MASS = (60, 70), (170, 120)
SHAPE = LearnedConcept(
    name="shape", levels=(("oval", "round"), ("irregular",)), weight=2, typical=0.5, reported=20
)
MARGIN = LearnedConcept(
    name="margin",
    levels=(("circumscribed",), ("indistinct", "angular"), ("spiculated",)),
    weight=4,
    typical=0.25,
)
_TALLY = {"patients": 50, "benign": 30, "malignant": 20}
CARD = ModelCard(
    id="bench",
    recipe={},
    preprocessing=Preprocessing(side=64, zoom=1.5),
    concepts=(SHAPE, MARGIN),
    calibration={"slope": 0.5, "intercept": 0.25},
    threshold=0.4,
    least_confidence=0.5,
    operating_point={"images": 50, "cancers": 20, "missed": 1},
    training={
        "seed": 0,
        "steps": 0,
        "held_out_fold": None,
        "weights": _TALLY,
        "calibration": _TALLY,
        "notes": ["Worked out on paper."],
    },
)
PLAIN = CARD.model_copy(update={"concepts": ()})
NO_MARGIN = CARD.model_copy(
    update={"concepts": (SHAPE, MARGIN.model_copy(update={"assessed": False}))}
)
WHOLE = CARD.model_copy(update={"preprocessing": Preprocessing(side=64, zoom=None)})


def probability(shape=0.2, margin=0.3):
    """The answer for these scores. Left alone, the network gives the defaults."""
    return 1 / (1 + math.exp(-(0.5 * (2 * shape + 4 * margin - 3) + 0.25)))


class Network:
    """Calls whatever is near `shade` a mass, and says the same of every mass."""

    def __init__(self, shade, locates):
        self.shade, self.locates = shade, locates

    def look(self, pixels, drawn=None):
        near = gaussian_filter((abs(pixels - float(self.shade)) < 30).astype(np.float32), 2)
        found = near.max() > 0.95
        where = {
            "confidence": int(found or drawn is not None),
            "box": np.array(bounds(near > 0.5) if found else (0, 0, 0, 0)),
            "window": np.array([0, 0, *pixels.shape[::-1]]),
            "outline": near[1::2, 1::2],
        }
        return Look(
            logit=2 * 0.2 + 4 * 0.3 - 3,
            initial=np.array([[0.4, 0.6, 0], [0.6, 0.2, 0.2]]),
            edited=np.array([[0.8, 0.2, 0], [0.6, 0.2, 0.2]]),
            **(where if self.locates else {}),
        )


def scan(seed=0, mass=MASS):
    """Tissue of 240 by 200, with a dark mass of 60 by 40 and a bright one of 40 by 40."""
    y, x = np.ogrid[:200, :240]
    pixels = np.full((200, 240), 120.0)
    if mass:
        pixels[np.hypot((x - mass[0]) / 30, (y - mass[1]) / 20) < 1] = 50
    pixels[np.hypot(x - OTHER_MASS[0], y - OTHER_MASS[1]) < 20] = 200
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=pixels.shape), (0.7, 1.5))
    return np.clip(pixels + 9 * noise / noise.std(), 1, 255).astype(np.uint8)


class Reader(TestClient):
    """Calls what the page calls."""

    def answer(self, method, path, **content):
        response = self.request(method, f"/review/{path}", **content)
        assert response.is_success, response.text
        return response.json()

    def upload(self, path):
        return self.answer("POST", "scans", files={"file": (path.name, path.read_bytes())})

    def listed(self):
        return {row["name"]: row for row in self.answer("GET", "scans")}

    def read(self, scan):
        return self.answer("GET", f"scans/{scan['id']}")

    def describe(self, scan, name, level):
        return self.answer("PUT", f"scans/{scan['id']}/descriptors/{name}", json={"level": level})

    def point(self, scan, **pointer):
        return self.answer("PUT", f"scans/{scan['id']}/pointer", json=pointer)

    def undo(self, scan):
        return self.answer("POST", f"scans/{scan['id']}/undo")

    def export(self, folder):
        ZipFile(io.BytesIO(self.get("/review/export").content)).extractall(folder)
        return read_table(folder / "cohort.csv")


def said(scan):
    return {one["name"]: one["said"] for one in scan["descriptors"] if one["said"]}


def read_table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
