import numpy as np
import pytest
from imaging.synthetic import only_scan, rgb, save, screen, tissue
from matplotlib import colormaps
from PIL import Image, ImageDraw
from skimage import data

from sonotrace.imaging import UnsupportedError

SCAN = tissue()
RANDOM = np.random.default_rng(0)


def doppler(side):
    pixels = rgb(SCAN)
    pixels[20 : 20 + side, 20 : 20 + side] = 220, 30, 20
    pixels[20 : 20 + side // 2, 20 : 20 + side] = 20, 60, 230
    return pixels


def elastogram():
    stiffness = colormaps["jet"](np.linspace(0, 1, 200), bytes=True)[:, :3]
    return rgb(SCAN) // 2 + stiffness // 2


def page(paper, ink):
    image = Image.new("L", (400, 300), paper)
    for row in range(10, 290, 14):
        ImageDraw.Draw(image).text((10, row), "Findings: an oval, parallel mass. " * 2, ink)
    return np.asarray(image)


@pytest.mark.parametrize(
    ("pixels", "reason"),
    [
        (doppler(80), "colour"),
        (elastogram(), "colour"),
        (data.astronaut(), "colour"),
        (data.coffee(), "colour"),
        (0 * SCAN, "blank"),
        (0 * SCAN + 128, "blank"),
        (SCAN[:30, :30], "30x30"),
        (SCAN[:1, :1], "1x1"),
        (RANDOM.integers(256, size=(200, 200), dtype=np.uint8), "noise"),
        (RANDOM.integers(256, size=(200, 200, 3), dtype=np.uint8), "colour"),
        (page(255, 0), "page"),
        (data.page(), "page"),
        (page(0, 255), "speckle|noise"),
        (screen(0 * SCAN), "speckle"),
        (np.pad(np.full((80, 80), 255, dtype=np.uint8), 60), "speckle"),
        (np.tile(np.arange(256, dtype=np.uint8), (200, 1)), "speckle"),
    ],
)
def test_what_is_not_b_mode_is_unsupported(tmp_path, pixels, reason):
    with pytest.raises(UnsupportedError, match=reason):
        only_scan(save(tmp_path / "a.bmp", pixels))


@pytest.mark.parametrize("tint", [(1, 0.85, 0.6), (1, 0.65, 0.2), (0.7, 0.85, 1)])
def test_a_tinted_map_is_b_mode(tmp_path, tint):
    scan = only_scan(save(tmp_path / "a.png", (rgb(SCAN) * tint).astype(np.uint8)))
    assert np.corrcoef(scan.pixels.ravel(), SCAN.ravel())[0, 1] > 0.999


def test_calipers_and_a_small_doppler_box_are_b_mode(tmp_path):
    pixels = doppler(35)
    pixels[64:66, 60:140] = 255, 255, 0
    assert only_scan(save(tmp_path / "a.png", pixels)).pixels.shape == SCAN.shape


def test_the_b_mode_half_of_an_elastogram_is_kept(tmp_path):
    dual = np.hstack([elastogram(), np.zeros((160, 6, 3), dtype=np.uint8), rgb(SCAN)])
    scan = only_scan(save(tmp_path / "a.png", dual))
    np.testing.assert_array_equal(scan.pixels, SCAN)
    assert scan.pane == 1
