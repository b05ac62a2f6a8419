"""The crop and the refusals inside an exported file, against the reader's."""

import io

import numpy as np
import onnx_ir as ir
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imaging.synthetic import screen, tissue
from onnx_ir.passes.common import RemoveUnusedNodesPass
from PIL import Image
from skimage import data

from sonotrace.imaging import UnsupportedError
from sonotrace.imaging.bmode import check_b_mode
from sonotrace.imaging.surround import find_tissue
from sonotrace.inference.card import ModelCard
from sonotrace.inference.portable.graph import portable_model
from sonotrace.inference.runtime import session_options

SCAN = tissue()
RANDOM = np.random.default_rng(0)


@pytest.fixture(scope="module")
def pane(model):
    """Run the steps before the network: where the tissue is, and whether it is B-mode."""
    wanted = ["path/pixels", "origin", "b_mode"]
    whole = ir.from_proto(portable_model(model, ModelCard.read(model)))
    values = ir.convenience.create_value_mapping(whole.graph)
    whole.graph.outputs[:] = [values[name] for name in wanted]
    RemoveUnusedNodesPass()(whole)
    session = onnxruntime.InferenceSession(
        ir.to_proto(whole).SerializeToString(), session_options()
    )

    def run(pixels):
        crop, (top, left), b_mode = session.run(wanted, {"pixels": pixels})
        return (left, top, left + crop.shape[1], top + crop.shape[0]), bool(b_mode)

    return run


def by_the_reader(pixels):
    area = find_tissue(pixels)
    try:
        check_b_mode(pixels[area.slices], pixels[area.slices])
    except UnsupportedError:
        return area, False
    return area, True


def as_jpeg(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=85)
    return np.asarray(Image.open(file))


def painted(pixels, where, shade):
    pixels = pixels.copy()
    pixels[where] = shade
    return pixels


SCREEN = screen(SCAN)
ROWS, COLUMNS = np.ogrid[:160, :200]
SCREENS = {
    "black": SCREEN,
    "grey": screen(SCAN, shade=16),
    "white": screen(SCAN, shade=255),
    "a touching banner": painted(SCREEN, np.s_[:70], 60),
    "a banner below": painted(SCREEN, np.s_[230:], 60),
    "on a page": np.pad(SCREEN, 30, constant_values=255),
    "a thumbnail": painted(SCREEN, np.s_[80:120, 400:445], tissue(1)[:40, :45]),
    "a sector": screen(SCAN * (abs(COLUMNS - 99.5) < 40 + ROWS / 2)),
    "a black band": screen(painted(SCAN, np.s_[110:135], 0)),
    "a shadow throughout": screen(painted(SCAN, np.s_[:, 70:100], 0)),
}


@pytest.mark.parametrize("name", SCREENS)
def test_a_screen_is_cropped_to_its_scan(pane, name):
    x, y = (160, 100) if name == "on a page" else (130, 70)
    assert pane(SCREENS[name]) == ((x, y, x + 200, y + 160), True)


@pytest.mark.parametrize("name", ["black", "grey", "a touching banner", "a sector"])
def test_a_jpeg_is_cropped_as_the_reader_crops_it(pane, name):
    pixels = as_jpeg(SCREENS[name])
    assert pane(pixels) == by_the_reader(pixels)


@pytest.mark.parametrize(
    "pixels",
    [
        0 * SCAN,
        0 * SCAN + 128,
        SCAN[:47],
        screen(SCAN[:40, :40]),
        tissue(height=50, width=601),
        RANDOM.integers(256, size=(200, 300), dtype=np.uint8),
        RANDOM.normal(100, 20, size=(700, 600)).astype(np.uint8),
        data.page(),
        screen(0 * SCAN),
        np.pad(np.full((80, 80), 255, dtype=np.uint8), 60),
        np.tile(np.arange(256, dtype=np.uint8), (200, 1)),
    ],
)
def test_what_the_reader_refuses_is_refused(pane, pixels):
    assert (pane(pixels)[1], by_the_reader(pixels)[1]) == (False, False)


@given(st.integers(0, 70), st.integers(0, 200), st.integers(0, 30))
def test_any_size_runs_and_is_refused_as_the_reader_refuses_it(pane, height, width, border):
    pixels = np.pad(SCAN[:height, :width], border)
    assert pane(pixels)[1] == (min(pixels.shape) >= 48 and by_the_reader(pixels)[1])


def test_real_scans_are_cropped_as_the_reader_crops_them(pane, real_data):
    files = sorted((real_data / "bus-bra/Images").glob("*.png"))[::20]
    files += sorted((real_data / "breast").rglob("case???.png"))[::4]
    scans = [np.asarray(Image.open(file).convert("L")) for file in files]
    expected = [by_the_reader(scan) for scan in scans]
    assert sum(area.size < s.size for (area, _), s in zip(expected, scans, strict=True)) > 5
    assert [pane(scan) for scan in scans] == expected
    for scan in map(screen, scans[::4]):
        assert pane(scan) == by_the_reader(scan)
