import logging
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
import pytest
from imaging.synthetic import BORN, dicom, only_scan, region, rgb, screen, tissue
from PIL import Image
from pydicom import Dataset, uid
from pydicom.pixels import apply_color_lut, convert_color_space

from sonotrace.imaging import Tags, UnreadableError, UnsupportedError, read_scans, read_tags
from sonotrace.imaging.dicom.pixels import dicom_frames

SCAN = tissue()
WIDE = SCAN.astype(np.uint16)
YBR = np.dstack([SCAN, np.full((*SCAN.shape, 2), 128, dtype=np.uint8)])
SEPIA = (rgb(SCAN) * [1, 0.85, 0.6]).astype(np.uint8)
LOSSLESS = partial(imagecodecs.jpeg8_encode, lossless=True, predictor=1)
LOSSLESS_RGB = partial(LOSSLESS, colorspace="RGB", outcolorspace="RGB")
LOSSLESS_12 = partial(LOSSLESS, bitspersample=12)
J2K = partial(imagecodecs.jpeg2k_encode, codecformat="j2k", reversible=True)
LS = imagecodecs.jpegls_encode
LITTLE, BIG = uid.ExplicitVRLittleEndian, uid.ExplicitVRBigEndian
PLANAR = {"PlanarConfiguration": 1, "PixelData": SCAN.tobytes() * 3}
PAIRS = np.dstack([SCAN[:, ::2], SCAN[:, 1::2], YBR[:, ::2, 1:]]).tobytes()
SIGNED = (WIDE << 8 ^ 0x8000).view(np.int16)


def baseline(frame, **options):
    Image.fromarray(frame).save(buffer := BytesIO(), "JPEG", quality=95, **options)
    return buffer.getvalue()


def luma(pixels):
    return pixels @ [0.299, 0.587, 0.114]


@pytest.mark.parametrize(
    ("frame", "kind", "syntax", "encode", "tags"),
    [
        (SCAN, "MONOCHROME2", LITTLE, None, {}),
        (SCAN, "MONOCHROME2", uid.ImplicitVRLittleEndian, None, {}),
        (SCAN, "MONOCHROME2", uid.DeflatedExplicitVRLittleEndian, None, {}),
        (SCAN, "MONOCHROME2", BIG, None, {}),
        ((WIDE << 8).astype(">u2"), "MONOCHROME2", BIG, None, {}),
        (WIDE << 4, "MONOCHROME2", LITTLE, None, {}),
        (WIDE << 4 | 0xF000, "MONOCHROME2", LITTLE, None, {"BitsStored": 12}),
        (SIGNED, "MONOCHROME2", LITTLE, None, {"PixelRepresentation": 1}),
        (~SCAN, "MONOCHROME1", LITTLE, None, {}),
        (4095 - (WIDE << 4), "MONOCHROME1", LITTLE, None, {"BitsStored": 12}),
        (rgb(SCAN), "RGB", LITTLE, None, {}),
        (rgb(SCAN), "RGB", LITTLE, None, PLANAR),
        (YBR, "YBR_FULL", LITTLE, None, {}),
        (YBR, "YBR_FULL_422", LITTLE, None, {"PixelData": PAIRS}),
        (rgb(SCAN), "YBR_FULL_422", LITTLE, None, {}),
        (YBR, "RGB", LITTLE, None, {}),
        (SCAN, "MONOCHROME2", uid.JPEGLosslessSV1, LOSSLESS, {}),
        (SCAN, "MONOCHROME2", uid.JPEGLossless, partial(LOSSLESS, predictor=6), {}),
        (WIDE << 4, "MONOCHROME2", uid.JPEGLosslessSV1, LOSSLESS_12, {"BitsStored": 12}),
        (rgb(SCAN), "RGB", uid.JPEGLosslessSV1, LOSSLESS_RGB, {}),
        (SCAN, "MONOCHROME2", uid.JPEGLSLossless, LS, {}),
        (WIDE * 257, "MONOCHROME2", uid.JPEGLSLossless, LS, {}),
        (rgb(SCAN), "RGB", uid.JPEGLSLossless, LS, {}),
        (SCAN, "MONOCHROME2", uid.JPEG2000Lossless, J2K, {}),
        (WIDE * 257, "MONOCHROME2", uid.JPEG2000Lossless, J2K, {}),
        (rgb(SCAN), "YBR_RCT", uid.JPEG2000Lossless, J2K, {}),
    ],
)
def test_lossless_encodings_agree(tmp_path, frame, kind, syntax, encode, tags):
    path = dicom(tmp_path / "scan.png", [frame], kind, syntax, encode, **tags)
    np.testing.assert_array_equal(only_scan(path).pixels, SCAN)


@pytest.mark.parametrize(("frame", "kind"), [(SCAN, "MONOCHROME2"), (YBR, "YBR_FULL")])
def test_rle(tmp_path, frame, kind):
    file = pydicom.dcmread(dicom(tmp_path / "a", [frame], kind))
    file.compress(uid.RLELossless)
    file.save_as(tmp_path / "b")
    np.testing.assert_array_equal(only_scan(tmp_path / "b").pixels, SCAN)


def test_file_without_preamble(tmp_path):
    file = Dataset(pydicom.dcmread(dicom(tmp_path / "a", [SCAN])))
    file.save_as(tmp_path / "b", implicit_vr=True, little_endian=True)
    assert b"DICM" not in (tmp_path / "b").read_bytes()
    np.testing.assert_array_equal(only_scan(tmp_path / "b").pixels, SCAN)


@pytest.mark.parametrize(
    ("frame", "kind", "encode"),
    [
        (SEPIA, "YBR_FULL_422", partial(baseline, subsampling=1)),
        (SEPIA, "RGB", baseline),
        (SEPIA, "RGB", partial(baseline, keep_rgb=True)),
        (convert_color_space(SEPIA, "RGB", "YBR_FULL"), "YBR_FULL", None),
    ],
)
def test_colour_is_converted_once(tmp_path, frame, kind, encode):
    syntax = uid.JPEGBaseline8Bit if encode else LITTLE
    scan = only_scan(dicom(tmp_path / "a", [frame], kind, syntax, encode))
    assert abs(scan.pixels - luma(SEPIA)).mean() < 1.5


@pytest.mark.parametrize(
    ("indices", "descriptor", "prefix", "table", "syntax"),
    [
        (~SCAN, [256, 0, 16], "", (np.arange(256)[::-1] << 8).astype("<u2"), LITTLE),
        (~SCAN, [256, 0, 16], "", (np.arange(256)[::-1] << 8).astype(">u2"), BIG),
        (~SCAN, [256, 0, 8], "", np.arange(256)[::-1].astype("u1"), LITTLE),
        (~SCAN, [256, 0, 16], "", np.arange(256)[::-1].astype("<u2"), LITTLE),
        (WIDE + 1000, [256, 1000, 16], "", (np.arange(256) * 257).astype("<u2"), LITTLE),
        (~(WIDE * 257), [0, 0, 16], "", np.arange(65536)[::-1].astype("<u2"), LITTLE),
        (~SCAN, [256, 0, 16], "Segmented", np.array([0, 1, 65535, 1, 255, 0], "<u2"), LITTLE),
    ],
)
def test_palettes(tmp_path, indices, descriptor, prefix, table, syntax):
    tags = {}
    for colour in ("Red", "Green", "Blue"):
        tags[f"{colour}PaletteColorLookupTableDescriptor"] = descriptor
        tags[f"{prefix}{colour}PaletteColorLookupTableData"] = table.tobytes()
    path = dicom(tmp_path / "a", [indices], "PALETTE COLOR", syntax, **tags)
    np.testing.assert_array_equal(only_scan(path).pixels, SCAN)


def test_declared_regions_give_panes_and_scale(tmp_path):
    frame = tissue(1, 240, 480)
    regions = [
        region(240, 30, 200, 160, cm=0.02),
        region(40, 30, 200, 160),
        region(60, 50, 50, 50, kind=2),
        region(0, 200, 480, 40, kind=3, spatial=3),
    ]
    left, right = read_scans(dicom(tmp_path / "a", [frame], SequenceOfUltrasoundRegions=regions))
    np.testing.assert_array_equal(left.pixels, frame[30:190, 40:240])
    assert (left.pane, left.origin, left.spacing) == (0, (40, 30), (0.1, 0.2))
    assert (right.pane, right.origin, right.spacing) == (1, (240, 30), (0.2, 0.4))


def test_regions_of_a_resized_frame_are_not_trusted(tmp_path):
    stale = [region(260, 140, 400, 320)]
    scan = only_scan(dicom(tmp_path / "a", [screen(SCAN)], SequenceOfUltrasoundRegions=stale))
    np.testing.assert_array_equal(scan.pixels, SCAN)
    assert scan.spacing is None


def test_pixel_spacing_is_rows_first(tmp_path):
    assert only_scan(dicom(tmp_path / "a", [SCAN], PixelSpacing=[0.1, 0.3])).spacing == (0.3, 0.1)


@pytest.mark.parametrize(("syntax", "encode"), [(LITTLE, None), (uid.JPEGLSLossless, LS)])
@pytest.mark.parametrize(("most", "frames"), [(1, [4]), (3, [1, 4, 7]), (20, list(range(9)))])
def test_frames_are_evenly_spaced(tmp_path, syntax, encode, most, frames):
    loop = [np.roll(SCAN, shift, axis=0) for shift in range(9)]
    scans = list(read_scans(dicom(tmp_path / "a", loop, syntax=syntax, encode=encode), most))
    assert [scan.frame for scan in scans] == frames
    assert all((scan.pixels == loop[scan.frame]).all() and scan.frames == 9 for scan in scans)


@pytest.mark.parametrize(("most", "frames"), [(1, [3]), (5, [0, 3, 4])])
def test_blank_frames_are_skipped(tmp_path, most, frames):
    path = dicom(tmp_path / "a", [SCAN, 0 * SCAN, 0 * SCAN, SCAN, SCAN])
    assert [scan.frame for scan in read_scans(path, most)] == frames


def test_a_loop_is_not_held_in_memory(tmp_path):
    path = dicom(tmp_path / "a", [SCAN] * 500)
    tracemalloc.start()
    count = sum(1 for _ in read_scans(path, 20))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 20
    assert peak < path.stat().st_size / 8


def test_threads_share_the_decoders(tmp_path):
    write = partial(dicom, syntax=uid.JPEGLosslessSV1, encode=LOSSLESS)
    paths = [write(tmp_path / str(seed), [tissue(seed)]) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        for seed, scan in enumerate(pool.map(only_scan, paths)):
            np.testing.assert_array_equal(scan.pixels, tissue(seed))


def test_a_frame_cut_short_is_not_filled_in(tmp_path):
    path = dicom(tmp_path / "a", [SCAN], syntax=uid.JPEGBaseline8Bit, encode=baseline)
    only_scan(path)
    dicom(path, [SCAN], syntax=uid.JPEGBaseline8Bit, encode=lambda frame: baseline(frame)[:-4000])
    with pytest.raises(UnreadableError, match="cut short"):
        only_scan(path)


def coded(meaning):
    item = Dataset()
    item.CodeMeaning = meaning
    return [item]


@pytest.mark.parametrize(
    ("tags", "reason"),
    [
        ({"Modality": "CT"}, "CT"),
        ({"Modality": "MG", "BodyPartExamined": "BREAST"}, "MG"),
        ({"Modality": "", "SOPClassUID": uid.ComprehensiveSRStorage}, "SR"),
        ({"BodyPartExamined": "THYROID"}, "thyroid"),
        ({"BodyPartExamined": "KNEE"}, "another body part"),
        ({"BodyPartExamined": "LIVER", "StudyDescription": "Breast staging"}, "liver"),
        ({"AnatomicRegionSequence": coded("Kidney")}, "kidney"),
        ({"ImageType": ["ORIGINAL", "PRIMARY", "OBSTETRICAL"]}, "obstetrical"),
        ({"StudyDescription": "US thyroid, Jane Doe"}, "thyroid"),
        ({"SequenceOfUltrasoundRegions": [region(0, 0, 200, 160, spatial=2)]}, "M-mode"),
    ],
)
def test_other_examinations_are_unsupported(tmp_path, tags, reason):
    with pytest.raises(UnsupportedError, match=reason) as refusal:
        only_scan(dicom(tmp_path / "a", [SCAN], **tags))
    assert "doe" not in str(refusal.value).lower()


@pytest.mark.parametrize(
    "tags",
    [
        {"BodyPartExamined": "BREAST", "ImageType": ["ORIGINAL", "PRIMARY", "ABDOMINAL"]},
        {"BodyPartExamined": "SMALL_PARTS"},
        {"BodyPartExamined": "CHEST", "StudyDescription": "US BREAST LEFT"},
        {"AnatomicRegionSequence": coded("Left breast")},
        {"StudyDescription": "Thyroid and breast"},
        {"Modality": "OT", "SOPClassUID": uid.SecondaryCaptureImageStorage},
    ],
)
def test_breast_examinations_are_read(tmp_path, tags):
    only_scan(dicom(tmp_path / "a", [SCAN], **tags))


def test_tags_need_no_pixels(tmp_path):
    tags = {"PatientID": "007", "AccessionNumber": "A1", "InstitutionName": "General"}
    tags |= {"Manufacturer": "Acme", "ManufacturerModelName": "S2", "StudyInstanceUID": "1.2"}
    path = dicom(tmp_path / "a", [SCAN], ImageLaterality="L", **tags)
    path.write_bytes(path.read_bytes()[:-20_000])
    assert read_tags(path) == Tags("007", "A1", "left", "General", "Acme S2", "US", "1.2")
    assert read_tags(tmp_path / "missing") is None


@pytest.mark.parametrize(
    ("image", "series", "side"),
    [("R", "", "right"), ("", "L", "left"), ("B", "", "both"), ("U", "", None), ("L", "R", None)],
)
def test_side(tmp_path, image, series, side):
    path = dicom(tmp_path / "a", [SCAN], ImageLaterality=image, Laterality=series)
    assert read_tags(path).side == side


def test_malformed_tags_are_not_printed(tmp_path, recwarn, capfd):
    path = dicom(
        tmp_path / "a", [SCAN], StudyInstanceUID="1.2.3456", SpecificCharacterSet="GB18030"
    )
    content = path.read_bytes().replace(b"1.2.3456", b"Doe^Jane").replace(b"GB18030", b"Doe^Jan")
    path.write_bytes(content.replace(BORN.encode(), b"3/2/1961"))
    logging.getLogger().addHandler(handler := logging.StreamHandler())
    try:
        read_tags(path)
        only_scan(path)
    finally:
        logging.getLogger().removeHandler(handler)
    assert not recwarn.list
    assert capfd.readouterr() == ("", "")


@pytest.fixture
def first_frame(monkeypatch):
    monkeypatch.setattr("sonotrace.imaging.dicom.pixels.check_scope", lambda header: None)

    def decode(path):
        with Path(path).open("rb") as file:
            return dicom_frames(file).decode(0).astype(int)

    return decode


@pytest.mark.parametrize(
    ("name", "uncompressed"),
    [
        ("MR_small_jpeg_ls_lossless", "MR_small"),
        ("MR_small_jp2klossless", "MR_small"),
        ("MR_small_bigendian", "MR_small"),
        ("SC_rgb_jpeg_gdcm", "SC_rgb_rle"),
        ("SC_rgb_jls_lossy_line", "SC_rgb_rle"),
        ("SC_rgb_dcmtk_+eb+cr", "SC_rgb_rle"),
        ("SC_rgb_dcmtk_+eb+cy+n1", "SC_rgb_rle"),
        ("SC_ybr_full_422_uncompressed", "SC_rgb_rle"),
    ],
)
def test_other_encoders_files_match_their_originals(first_frame, name, uncompressed):
    folder = Path(pydicom.__file__).parent / "data" / "test_files"
    frame, original = (first_frame(folder / f"{stem}.dcm") for stem in (name, uncompressed))
    assert abs(frame - original).mean() <= (0 if name.startswith("MR") else 5)


@pytest.mark.parametrize(
    "name",
    ["OBXXXX1A_rle_2frame", "US1_J2KI", "color-pl", "examples_palette", "examples_ybr_color"],
)
def test_real_scanners_match_pydicoms_own_decoders(real_data, first_frame, name):
    path = real_data / "dicom" / f"{name}.dcm"
    file = pydicom.dcmread(path)
    plugin = "pillow" if "JPEG" in file.file_meta.TransferSyntaxUID.name else ""
    expected = pydicom.pixels.pixel_array(file, index=0, decoding_plugin=plugin)
    if file.PhotometricInterpretation == "PALETTE COLOR":
        expected = apply_color_lut(expected, file) >> 8
    assert abs(first_frame(path) - expected).max() <= 2


def test_no_real_sample_is_a_breast_scan(real_data):
    paths = sorted((real_data / "dicom").glob("*.dcm"))
    assert paths
    for path in paths:
        with pytest.raises(UnsupportedError):
            list(read_scans(path))


@pytest.mark.parametrize(
    ("tags", "side"),
    [
        ({"SeriesDescription": "RT_BREAST", "StudyDescription": "Breast bilateral"}, "right"),
        ({"SeriesDescription": "RT 3D L12-5"}, None),
        ({"StudyDescription": "US breast, left and right"}, "both"),
        ({"AnatomicRegionSequence": coded("Left breast")}, "left"),
        ({"ImageLaterality": "R", "SeriesDescription": "Left breast"}, "right"),
        ({"Laterality": "B", "SeriesDescription": "Left breast"}, "left"),
        ({"ImageLaterality": "B", "StudyDescription": "Left breast"}, "both"),
    ],
)
def test_described_side(tmp_path, tags, side):
    assert read_tags(dicom(tmp_path / "a", [SCAN], **tags)).side == side


@pytest.mark.parametrize("compressed", [False, True])
def test_video_range_is_stretched(tmp_path, compressed):
    luma = np.rint(16 + SCAN * (219 / 255)).astype(np.uint8)
    path = tmp_path / "a"
    if compressed:
        encode = partial(imagecodecs.jpeg8_encode, level=100)
        dicom(path, [rgb(luma)], "YBR_PARTIAL_422", uid.JPEGBaseline8Bit, encode)
    else:
        packed = np.dstack([luma[:, ::2], luma[:, 1::2], YBR[:, ::2, 1:]])
        dicom(path, [YBR], "YBR_PARTIAL_422", PixelData=packed.tobytes())
    np.testing.assert_allclose(only_scan(path).pixels, SCAN, atol=2)
