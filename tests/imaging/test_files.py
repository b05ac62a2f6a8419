import os
import struct
from contextlib import suppress
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from imaging.synthetic import dicom, only_scan, save, tissue
from PIL import Image, ImageFile
from pydicom import uid

from sonotrace.imaging import UnreadableError, UnsupportedError, limits, read_scans

SCAN = tissue()
ENCODINGS = {
    "native": (uid.ExplicitVRLittleEndian, None),
    "baseline": (uid.JPEGBaseline8Bit, imagecodecs.jpeg8_encode),
    "lossless": (uid.JPEGLosslessSV1, lambda frame: imagecodecs.jpeg8_encode(frame, lossless=True)),
    "ls": (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
    "j2k": (uid.JPEG2000Lossless, imagecodecs.jpeg2k_encode),
}


@pytest.fixture(params=["png", "jpg", "bmp", "tif", *ENCODINGS])
def intact(request, tmp_path):
    path = tmp_path / f"secret.{request.param}"
    if request.param in ENCODINGS:
        return dicom(path, [SCAN] * 3, "MONOCHROME2", *ENCODINGS[request.param])
    return save(path, SCAN)


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
def test_a_truncated_file_is_unreadable(intact):
    content = intact.read_bytes()
    only_scan(intact)
    for length in (0, 3, 140, 500, len(content) // 2, len(content) - 100):
        intact.write_bytes(content[:length])
        with pytest.raises(UnreadableError) as refusal:
            only_scan(intact)
        assert "secret" not in str(refusal.value)


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
def test_a_damaged_header_raises_only_our_errors(intact):
    content, random = np.frombuffer(intact.read_bytes(), np.uint8), np.random.default_rng(0)
    for _ in range(25):
        damaged = content.copy()
        damaged[random.integers(800, size=3)] = random.integers(256, size=3)
        intact.write_bytes(damaged.tobytes())
        with suppress(UnreadableError, UnsupportedError):
            list(read_scans(intact, 3))


def test_what_is_not_a_readable_file(tmp_path, monkeypatch):
    def deny(*_):
        raise PermissionError

    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "notes.png").write_text("not a picture")
    for name, reason in [("gone", "no such"), ("pipe", "not a file"), ("notes.png", "PNG, JPEG")]:
        with pytest.raises(UnreadableError, match=reason):
            only_scan(tmp_path / name)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", deny)
        with pytest.raises(UnreadableError, match="permission"):
            only_scan(tmp_path / "notes.png")


@pytest.mark.parametrize("side", [8_000, 60_000])
def test_too_many_pixels_are_refused_before_decoding(tmp_path, monkeypatch, side):
    picture = save(tmp_path / "a.bmp", SCAN)
    content = picture.read_bytes()
    picture.write_bytes(content[:18] + struct.pack("<ii", side, side) + content[26:])
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("decoded"))
    for path in (picture, dicom(tmp_path / "b", [SCAN], Rows=side, Columns=side)):
        with pytest.raises(UnreadableError, match="50,000,000 pixels"):
            only_scan(path)


def test_too_many_frames_are_refused(tmp_path, monkeypatch):
    with pytest.raises(UnreadableError, match="10,000 frames"):
        only_scan(dicom(tmp_path / "a", [SCAN], NumberOfFrames=10_001))
    monkeypatch.setattr(limits, "MOST_PAGES", 2)
    path = save(tmp_path / "a.tif", SCAN, save_all=True, append_images=[Image.fromarray(SCAN)] * 2)
    with pytest.raises(UnreadableError, match="2 frames"):
        only_scan(path)


@pytest.mark.parametrize(("size", "reason"), [(2**30, "damaged"), (2**32 + 1, "4 GiB")])
def test_a_huge_zero_filled_file_is_refused(tmp_path, size, reason):
    (path := tmp_path / "a").write_bytes(bytes(128) + b"DICM")
    os.truncate(path, size)
    with pytest.raises(UnreadableError, match=reason):
        only_scan(path)


@pytest.mark.parametrize("name", ["baseline", "ls", "j2k"])
def test_a_frame_of_another_size_than_declared_is_refused(tmp_path, name):
    for size in ({"Rows": 100}, {"Rows": 300}, {"Rows": 200, "Columns": 160}):
        with pytest.raises(UnreadableError):
            only_scan(dicom(tmp_path / "a", [SCAN], "MONOCHROME2", *ENCODINGS[name], **size))
