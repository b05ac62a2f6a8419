import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from imaging.synthetic import only_scan, rgb, save, tissue
from PIL import Image

from sonotrace.imaging import read_scans

SCAN = tissue()
WIDE = SCAN.astype(np.uint16)


@pytest.mark.parametrize(
    ("kind", "pixels"),
    [
        ("PNG", SCAN),
        ("BMP", SCAN),
        ("TIFF", SCAN),
        ("PNG", rgb(SCAN)),
        ("BMP", rgb(SCAN)),
        ("PNG", WIDE),
        ("PNG", WIDE * 257),
        ("PNG", WIDE << 8),
        ("PNG", WIDE << 4),
        ("TIFF", np.rint(SCAN / 255 * 4095).astype(np.uint16)),
        ("TIFF", (WIDE * 257).astype(">u2")),
        ("TIFF", (SCAN / 255).astype(np.float32)),
        ("PNG", np.dstack([SCAN, np.full_like(SCAN, 255)])),
        ("PNG", np.dstack([rgb(SCAN), np.full_like(SCAN, 128)])),
        ("PNG", np.dstack([rgb(SCAN), np.zeros_like(SCAN)])),
    ],
)
def test_lossless_containers_agree_whatever_the_suffix(tmp_path, kind, pixels):
    scan = only_scan(save(tmp_path / "scan.dcm", pixels, format=kind))
    np.testing.assert_array_equal(scan.pixels, SCAN)
    assert (scan.file_size, scan.origin, scan.spacing) == ((200, 160), (0, 0), None)


def test_palette_is_looked_up(tmp_path):
    shades = np.random.default_rng(0).permutation(256).astype(np.uint8)
    image = Image.fromarray(np.argsort(shades).astype(np.uint8)[SCAN])
    image.putpalette(np.repeat(shades, 3).tobytes())
    image.save(tmp_path / "scan.png")
    np.testing.assert_array_equal(only_scan(tmp_path / "scan.png").pixels, SCAN)


@pytest.mark.parametrize("pixels", [SCAN, WIDE * 257])
def test_white_is_zero_tiff(tmp_path, pixels):
    tifffile.imwrite(tmp_path / "scan.tif", ~pixels, photometric="miniswhite")
    np.testing.assert_array_equal(only_scan(tmp_path / "scan.tif").pixels, SCAN)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_rotation_is_undone(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[274] = orientation
    scan = only_scan(save(tmp_path / f"scan.{suffix}", np.rot90(SCAN, turns), exif=exif))
    np.testing.assert_array_equal(scan.pixels, SCAN)
    assert scan.file_size == (200, 160)


def test_what_is_transparent_is_black(tmp_path):
    pixels = np.dstack([rgb(SCAN), np.full_like(SCAN, 255)])
    pixels[:20, :20] = 255, 255, 255, 0
    assert not only_scan(save(tmp_path / "scan.png", pixels)).pixels[:20, :20].any()


def test_tiff_pages_are_frames_but_thumbnails_are_not(tmp_path):
    with tifffile.TiffWriter(tmp_path / "loop.tif") as file:
        for seed in range(3):
            file.write(tissue(seed))
        file.write(SCAN[::2, ::2], subfiletype=1)
    scans = list(read_scans(tmp_path / "loop.tif", 9))
    assert [(scan.frame, scan.frames) for scan in scans] == [(0, 3), (1, 3), (2, 3)]
    np.testing.assert_array_equal(scans[2].pixels, tissue(2))


def test_threads_do_not_mix_files(tmp_path):
    paths = [save(tmp_path / f"{seed}.png", tissue(seed)) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        for seed, scan in enumerate(pool.map(only_scan, paths)):
            np.testing.assert_array_equal(scan.pixels, tissue(seed))


def test_pictures_need_no_heavy_import(tmp_path):
    save(tmp_path / "scan.png", SCAN)
    code = (
        "import sys, pathlib; from sonotrace.imaging import *;"
        "(path,) = find_images([pathlib.Path(sys.argv[1])]); read_tags(path); [*read_scans(path)];"
        "assert not {'pydicom', 'imagecodecs', 'scipy', 'skimage'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
