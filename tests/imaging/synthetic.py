"""Scans, screens and DICOM files for the imaging tests, made without the code under test."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from pydicom import Dataset, FileMetaDataset, dcmwrite, uid
from pydicom.encaps import encapsulate
from scipy.ndimage import gaussian_filter

from sonotrace.imaging import read_scans

NAME, BORN = "Doe^Jane", "19610203"


def tissue(seed=0, height=160, width=200):
    """Layers of compressed speckle with a dark mass, and no black anywhere."""
    noise = np.random.default_rng(seed).normal(size=(2, height, width))
    speckle = np.hypot(*gaussian_filter(noise, (0, 1, 2.5)))
    y, x = np.ogrid[:height, :width]
    mass = ((x - width / 2) / 35) ** 2 + ((y - height / 2.5) / 22) ** 2 < 1
    layers = 1 + 0.6 * np.sin(y / 7 + 2.5 * seed)
    echo = np.sqrt(speckle / speckle.mean()) * np.where(mass, 20, 80 * layers)
    return np.clip(20 + echo, 0, 255).astype(np.uint8)


def rgb(grey):
    return np.stack([grey] * 3, axis=-1)


def screen(scan, x=130, y=70, shade=0):
    """The scan among a header, settings, a ruler, a grey scale and an annotation."""
    height, width = scan.shape
    pixels = np.full((height + y + 80, width + x + 120), shade, dtype=np.uint8)
    pixels[y : y + height, x : x + width] = scan
    pixels[y : y + 120, x + width + 24 : x + width + 50] = np.linspace(255, 0, 120)[:, None]
    image = Image.fromarray(pixels)
    draw, font, ink = ImageDraw.Draw(image), ImageFont.load_default(16), 255 * (shade < 128)
    draw.text((8, 6), "GENERAL HOSPITAL  L12-5  MI 1.2  TIS 0.4", ink, font)
    draw.text((x, y + height + 8), "RT BREAST 10:00", ink, font)
    for row in range(y, y + height, 24):
        draw.text((8, row), "Gain 56%", ink, font)
        draw.line((x + width + 5, row, x + width + 12, row), ink, 2)
    return np.array(image)


def save(path, pixels, **options):
    Image.fromarray(pixels).save(path, **options)
    return path


def only_scan(path):
    (scan,) = read_scans(path)
    return scan


def region(left, top, width, height, cm=0.01, kind=1, spatial=1):
    item = Dataset()
    item.RegionSpatialFormat, item.RegionDataType = spatial, kind
    item.RegionLocationMinX0, item.RegionLocationMaxX1 = left, left + width - 1
    item.RegionLocationMinY0, item.RegionLocationMaxY1 = top, top + height - 1
    item.PhysicalUnitsXDirection = item.PhysicalUnitsYDirection = 3
    item.PhysicalDeltaX, item.PhysicalDeltaY = cm, 2 * cm
    return item


def dicom(path, frames, kind="MONOCHROME2", syntax=uid.ExplicitVRLittleEndian, encode=None, **tags):
    """Write a list of frames. `encode` compresses one, and `tags` override anything."""
    first, file = frames[0], Dataset()
    file.file_meta = FileMetaDataset()
    file.file_meta.TransferSyntaxUID = syntax
    file.SOPClassUID, file.SOPInstanceUID = uid.UltrasoundImageStorage, uid.generate_uid()
    file.Modality, file.PatientName, file.PatientBirthDate = "US", NAME, BORN
    file.Rows, file.Columns = first.shape[:2]
    file.NumberOfFrames, file.PhotometricInterpretation = len(frames), kind
    file.SamplesPerPixel, file.PixelRepresentation = 3 if first.ndim == 3 else 1, 0
    file.BitsAllocated = file.BitsStored = 8 * first.itemsize
    if first.ndim == 3:
        file.PlanarConfiguration = 0
    if encode:
        file.add_new("PixelData", "OB", encapsulate([bytes(encode(frame)) for frame in frames]))
    else:
        file.add_new(
            "PixelData", "OB" if first.itemsize == 1 else "OW", b"".join(map(bytes, frames))
        )
    file.update(tags)
    file.HighBit = file.BitsStored - 1
    dcmwrite(path, file, enforce_file_format=True)
    return path
