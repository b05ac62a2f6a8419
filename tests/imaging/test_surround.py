import numpy as np
import pytest
from imaging.synthetic import only_scan, save, screen, tissue
from PIL import Image

from sonotrace.imaging import read_mask, read_scans
from sonotrace.imaging.surround import find_tissue

SCAN = tissue()


def fan(scan):
    y, x = np.ogrid[: scan.shape[0], : scan.shape[1]]
    return scan * (abs(x - (scan.shape[1] - 1) / 2) < 40 + y / 2)


@pytest.mark.parametrize("shade", [0, 16, 255])
def test_a_screenshot_gives_the_scan(tmp_path, shade):
    scan = only_scan(save(tmp_path / "a.png", screen(SCAN, 131, 73, shade)))
    np.testing.assert_array_equal(scan.pixels, SCAN)
    assert (scan.origin, scan.file_size) == ((131, 73), (451, 313))


def test_a_banner_may_touch_the_scan_and_a_page_surround_the_screen(tmp_path):
    pixels = screen(SCAN)
    pixels[:70] = np.maximum(pixels[:70], 60)
    for shown in (pixels, np.pad(pixels, 30, constant_values=255)):
        np.testing.assert_array_equal(only_scan(save(tmp_path / "a.png", shown)).pixels, SCAN)


def test_a_jpeg_screenshot_gives_nearly_the_same_crop(tmp_path):
    scan = only_scan(save(tmp_path / "a.jpg", screen(SCAN, 131, 73), quality=85))
    np.testing.assert_allclose([*scan.origin, *scan.pixels.shape], [131, 73, 160, 200], atol=2)


def test_a_shadow_from_top_to_bottom_neither_cuts_nor_splits(tmp_path):
    wide = tissue(width=400)
    shadowed = (wide * np.clip((abs(np.arange(400) - 200) - 20) / 30, 0, 1)).astype(np.uint8)
    scan = only_scan(save(tmp_path / "a.png", screen(shadowed)))
    np.testing.assert_array_equal(scan.pixels, shadowed)


def test_tissue_below_a_black_band_is_kept(tmp_path):
    banded = tissue(height=260)
    banded[170:230] = 0
    np.testing.assert_array_equal(only_scan(save(tmp_path / "a.png", banded)).pixels, banded)


def test_a_sector_keeps_its_corners(tmp_path):
    scan = only_scan(save(tmp_path / "a.png", screen(fan(SCAN))))
    np.testing.assert_array_equal(scan.pixels, fan(SCAN))


@pytest.mark.parametrize(("gap", "shade"), [(0, 0), (2, 255), (3, 0), (30, 0)])
def test_a_dual_view_is_split(tmp_path, gap, shade):
    dual = np.hstack([SCAN, np.full((160, gap), shade, dtype=np.uint8), tissue(1)])
    left, right = read_scans(save(tmp_path / "a.png", screen(dual)))
    np.testing.assert_array_equal(left.pixels, SCAN)
    np.testing.assert_array_equal(right.pixels, tissue(1))
    assert (right.pane, right.origin) == (1, (330 + gap, 70))


def test_two_sectors_are_split(tmp_path):
    left, right = (np.pad(fan(tissue(seed, 140, 240)), 10) for seed in (0, 1))
    assert len(list(read_scans(save(tmp_path / "a.png", np.hstack([left, right]))))) == 2


@pytest.mark.parametrize("every", [1, 2])
def test_a_line_down_one_scan_does_not_split_it(tmp_path, every):
    lined = tissue(width=400)
    lined[::every, 200] = 255
    assert only_scan(save(tmp_path / "a.png", lined)).pixels.shape == lined.shape


def test_real_scans_keep_their_masses_alone_and_on_a_screen(real_data, tmp_path):
    images = sorted((real_data / "bus-bra" / "Images").glob("*.png"))
    # Calipers, a mass pieced together from two panes, and a black far field.
    images = images[::50] + [i for i in images if i.stem[4:8] in ("0610", "0618", "0848", "0859")]
    pairs = [(i, i.parents[1] / "Masks" / i.name.replace("bus", "mask")) for i in images]
    for mask in sorted((real_data / "breast").rglob("*_tumor.png"))[::20]:
        pairs.append((mask.with_name(mask.name.replace("_tumor", "")), mask))
    for image, mask in pairs:
        scan = only_scan(image)
        outline = read_mask([mask], scan.file_size)
        (x, y), (height, width) = scan.origin, scan.pixels.shape
        assert outline[y : y + height, x : x + width].sum() == outline.sum() > 0, image.name
        grey = np.asarray(Image.open(image).convert("L"))
        alone = only_scan(save(tmp_path / "a.bmp", grey))
        shot = only_scan(save(tmp_path / "b.bmp", screen(grey)))
        np.testing.assert_array_equal(shot.pixels, alone.pixels, image.name)


@pytest.mark.parametrize("edge", [slice(30), slice(-30, None)])
def test_a_grey_screen_with_one_banner(edge):
    pixels = np.full((400, 500), 16, dtype=np.uint8)
    pixels[100:260, 130:330] = tissue()
    pixels[edge] = 60
    assert find_tissue(pixels) == (130, 100, 330, 260)


def test_a_grey_screen_with_one_banner_as_jpeg(tmp_path):
    pixels = screen(SCAN, y=40, shade=16)[:230]
    pixels = np.pad(pixels, ((0, 12), (0, 0)), constant_values=16)
    pixels[:27] = 60
    scan = only_scan(save(tmp_path / "a.jpg", pixels, quality=85))
    np.testing.assert_allclose(scan.pixels.shape, SCAN.shape, atol=8)
