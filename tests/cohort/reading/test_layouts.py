from collections import Counter

import pytest
from hospital import dicom, facts, kinds, labels, levels, only, read, save, touch

from sonotrace.cohort.reading.reader import find_scans
from sonotrace.cohort.reading.table import write_cohort
from sonotrace.errors import SonotraceError


def listed(cohort, root):
    return {
        case.image.relative_to(root).as_posix(): (case.label, *(mask.name for mask in case.masks))
        for case in cohort.cases
    }


def names(files):
    return sorted(file.name for file in files)


def test_bus_bra_as_published(real_data):
    cohort = read(real_data / "bus-bra")
    assert Counter(case.label for case in cohort.cases) == {"benign": 1268, "malignant": 607}
    assert len({case.patient for case in cohort.cases}) == 1064
    assert len({(case.patient, case.fold) for case in cohort.cases}) == 1064
    assert {case.fold for case in cohort.cases} == {1, 2, 3, 4, 5}
    assert len({case.scanner for case in cohort.cases}) == 4
    assert all(case.masks[0].is_file() and case.side is None for case in cohort.cases)
    assert (cohort.cases[0].dataset, cohort.findings) == ("BUS-BRA", ())
    assert find_scans([real_data / "bus-bra"]) == [case.image for case in cohort.cases]


def test_breast_as_published(real_data, tmp_path):
    cohort = read(real_data / "breast")
    counts = Counter(case.label for case in cohort.cases)
    assert counts == {"benign": 154, "malignant": 98, "normal": 4}
    assert Counter(len(case.masks) for case in cohort.cases) == {1: 252, 0: 4}
    assert Counter(levels(case).get("shape") for case in cohort.cases)["irregular"] == 140
    assert Counter(levels(case).get("calcifications") for case in cohort.cases)[None] == 6
    assert len(find_scans([cohort.cases[0].image.parent])) == 256
    write_cohort(cohort, tmp_path / "cohort.csv", tmp_path)
    assert facts(read(tmp_path)) == facts(cohort)


def test_busi(tmp_path):
    ends = ("", "_mask", "_mask_1", "_vflip")
    touch(tmp_path, *(f"benign/benign (1){end}.png" for end in ends), "benign/benign (10).png")
    touch(tmp_path, "normal/normal (1).png", "normal/normal (1)_mask.png")
    cohort = read(tmp_path)
    assert listed(cohort, tmp_path) == {
        "benign/benign (1).png": ("benign", "benign (1)_mask.png", "benign (1)_mask_1.png"),
        "benign/benign (10).png": ("benign",),
        "normal/normal (1).png": ("normal",),
    }
    assert (cohort.cases[0].dataset, kinds(cohort)) == ("BUSI", ["ignored_file"])
    assert names(find_scans([tmp_path / "normal"])) == ["normal (1).png"]


def test_bus_uc(tmp_path):
    root = tmp_path / "BUS_UC/BUS_UC"
    for name in ("Benign/{}/01", "Benign/{}/001", "Malignant/{}/01", "All/{}/01"):
        touch(root, f"{name.format('images')}.png", f"{name.format('masks')}.png")
    cohort = read(tmp_path)
    assert listed(cohort, root) == {
        "Benign/images/01.png": ("benign", "01.png"),
        "Benign/images/001.png": ("benign", "001.png"),
        "Malignant/images/01.png": ("malignant", "01.png"),
    }
    assert cohort.cases[-1].masks == (root / "Malignant/masks/01.png",)
    assert {(case.dataset, case.patient) for case in cohort.cases} == {("BUS_UC", None)}
    assert cohort.findings == ()
    assert {file.parent.name for file in find_scans([tmp_path])} == {"images"}


def test_bus_uclm(tmp_path):
    rows = {"ALWI_000": "Benign", "ALWI_001": "Normal", "CAWI_000": "Malignant"}
    touch(tmp_path, *(f"{kind}/{name}.png" for kind in ("images", "masks") for name in rows))
    lines = (f"{name}.png;856x606;{label};No;No;No\n" for name, label in rows.items())
    save(tmp_path / "INFO.csv", "Image;Resolution;Label;Doppler;Marks;Combined\n" + "".join(lines))
    assert [(c.dataset, c.patient, c.label, len(c.masks)) for c in read(tmp_path).cases] == [
        ("BUS-UCLM", "ALWI", "benign", 1),
        ("BUS-UCLM", "ALWI", "normal", 0),
        ("BUS-UCLM", "CAWI", "malignant", 1),
    ]
    assert len(find_scans([tmp_path])) == 3


def test_ardakani(tmp_path):
    for label in ("Benign", "Malignant"):
        ends = ("Image.bmp", "Mask.tif", "Lesion.bmp")
        touch(tmp_path, *(f"{label}/1 {label} {end}" for end in ends))
    cohort = read(tmp_path)
    assert listed(cohort, tmp_path) == {
        "Benign/1 Benign Image.bmp": ("benign", "1 Benign Mask.tif"),
        "Malignant/1 Malignant Image.bmp": ("malignant", "1 Malignant Mask.tif"),
    }
    assert (cohort.cases[0].dataset, cohort.findings) == ("Ardakani", ())
    assert names(find_scans([tmp_path / "Benign"])) == ["1 Benign Image.bmp"]


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("Benign/a.jpg", "Benign/a_mask.png"),
        ("benign/a.png", "benign/mask_a.png"),
        ("benign/a.png", "benign/a_tumor.png"),
        ("benign/images/a.png", "benign/masks/a.png"),
        ("images/benign/a.png", "masks/benign/a.png"),
        ("train/benign/a.png", "train/benign/a-seg.png"),
        ("unzipped/benign/damask.png", "unzipped/benign/damask_mask.png"),
    ],
)
def test_masks_in_label_folders_are_never_scans(tmp_path, image, mask):
    cohort = read(touch(tmp_path, image, mask))
    assert [(c.image, c.label, c.masks, c.patient) for c in cohort.cases] == [
        (tmp_path / image, "benign", (tmp_path / mask,), None)
    ]
    assert find_scans([tmp_path]) == [tmp_path / image]
    assert find_scans([tmp_path / mask]) == [tmp_path / mask]


def test_outside_a_layout_every_picture_is_a_scan(tmp_path):
    assert len(find_scans([touch(tmp_path, "a.png", "a_mask.png")])) == 2


def test_patients_come_from_tags_or_else_from_subfolders(tmp_path):
    touch(tmp_path, "benign/p1/a.png", "malignant/p1/2020/b.png")
    dicom(tmp_path / "malignant/x/IM1", "007", InstitutionName="Leeds", Manufacturer="GE")
    cohort = read(tmp_path)
    assert [(case.patient, case.site, case.scanner) for case in cohort.cases] == [
        ("p1", None, None),
        ("p1", None, None),
        ("007", "Leeds", "GE"),
    ]
    assert {case.dataset for case in cohort.cases} == {str(tmp_path)}
    assert names(only(cohort, "patient_from_folder").images) == ["a.png", "b.png"]


def test_what_label_folders_pass_over_is_reported(tmp_path):
    touch(tmp_path, "benign/a.png", "benign/b_mask.png", "unsure/c.png", "benign/malignant/d.png")
    cohort = read(touch(tmp_path, "patients.csv"))
    assert labels(cohort) == {"a.png": "benign"}
    assert kinds(cohort) == ["ignored_file", "ignored_table", "unmatched_mask"]
    assert names(only(cohort, "ignored_file").images) == ["c.png", "d.png"]


def test_data_without_labels_is_refused(tmp_path):
    with pytest.raises(SonotraceError, match="--labels"):
        read(touch(tmp_path, "a.png"))
    with pytest.raises(SonotraceError, match="does not exist"):
        read(tmp_path / "absent")
