import pydicom
import pytest
from imaging.synthetic import dicom, tissue
from pydicom.fileset import FileSet

from sonotrace.imaging import find_images


def test_a_folder_gives_its_images_in_order_and_once(tmp_path):
    pictures = ["a.PNG", "b/c.jpeg", "b/d/e.Tif", "empty.dcm"]
    others = ["sheet.xlsx", "README", ".a.png", ".git/a.png", "__MACOSX/a.png", "b/Thumbs.db"]
    for name in pictures + others:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for name in ("IM0001", "1.2.840.5"):
        dicom(tmp_path / name, [tissue()])
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / "alias").symlink_to(tmp_path / "b")
    found = find_images([tmp_path, tmp_path / "b", tmp_path / "b" / ".." / "a.PNG"])
    assert found == [tmp_path / name for name in ["1.2.840.5", "IM0001", *pictures]]


def test_named_files_are_kept_as_they_are(tmp_path):
    (tmp_path / "sheet.xlsx").touch()
    paths = [tmp_path / "sheet.xlsx", tmp_path / "missing", tmp_path / "DICOMDIR"]
    assert find_images(paths) == paths


@pytest.fixture
def disc(tmp_path):
    tags = {"PatientID": "1", "StudyID": "1", "StudyDate": "20200101", "StudyTime": "1200"}
    tags |= {"StudyInstanceUID": "1.2", "SeriesInstanceUID": "1.3", "SeriesNumber": 1}
    files = FileSet()
    for number in (1, 2):
        files.add(pydicom.dcmread(dicom(tmp_path / "a", [tissue()], InstanceNumber=number, **tags)))
    files.write(tmp_path / "disc")
    return tmp_path / "disc"


def test_a_dicomdir_stands_for_its_files_even_lost_ones(disc):
    images = sorted(disc.rglob("IM*"))
    images[0].unlink()
    assert len(images) == 2
    assert find_images([disc / "DICOMDIR"]) == find_images([disc]) == images


def test_a_disc_may_be_mounted_in_lower_case(disc):
    for path in sorted(disc.rglob("*"), reverse=True):
        path.rename(path.with_name(path.name.lower()))
    images = sorted(disc.rglob("im*"))
    assert find_images([disc / "dicomdir"]) == find_images([disc]) == images
