import shutil
import subprocess
import sys

from pacs.clinic import phantom, referred, scan
from PIL import Image
from pydicom import dcmread
from tables import read_rows

import sonotrace


def test_the_table_is_the_same_and_each_file_is_assessed_once(model, tmp_path, run, monkeypatch):
    scans, pixels = tmp_path / "scans", phantom()[0]
    scans.mkdir()
    good = [scan(scans / "still"), scan(scans / "loop", [pixels, phantom(2)[0]])]
    scan(scans / "thyroid", BodyPartExamined="THYROID")
    scan(scans / "cut", PixelData=bytes(100))
    Image.fromarray(pixels).save(scans / "picture.png")
    assessed = []
    for name in ("assess", "examine"):
        method = getattr(sonotrace.Predictor, name)

        def counted(self, image, method=method):
            assessed.append(image)
            return method(self, image)

        monkeypatch.setattr(sonotrace.Predictor, name, counted)
    command = "predict", scans, "--model", model, "--out"

    status, said = run(*command, tmp_path / "with.csv", "--dicom-out", tmp_path / "out")
    assert sorted(assessed) == sorted(scans.iterdir())
    assert run(*command, tmp_path / "without.csv")[0] == status == 1

    assert (tmp_path / "with.csv").read_bytes() == (tmp_path / "without.csv").read_bytes()
    sources = [referred(dcmread(file)) for file in (tmp_path / "out").iterdir()]
    assert sorted(sources) == sorted(2 * [dcmread(file).SOPInstanceUID for file in good])
    assert all(reason in said for reason in ("is not DICOM", "as thyroid", "cut short"))
    assert (tmp_path / "out").stat().st_mode & 0o077 == 0


def test_a_second_run_over_its_own_results_adds_and_changes_nothing(model, tmp_path):
    scans = tmp_path / "scans"
    scans.mkdir()
    shutil.copy(scan(scans / "a"), scans / "copy")
    sonotrace.predict(scans, model, tmp_path / "1.csv", dicom_out=scans)
    before = {file: file.read_bytes() for file in scans.iterdir()}

    sonotrace.predict(scans, model, tmp_path / "2.csv", dicom_out=scans)

    assert len(before) == 4
    assert {file: file.read_bytes() for file in scans.iterdir()} == before
    statuses = sorted(row["status"] for row in read_rows(tmp_path / "2.csv"))
    assert statuses == ["ok", "ok", "unsupported", "unsupported"]


def test_a_new_folder_is_private_even_if_the_table_goes_into_it(model, tmp_path):
    out = tmp_path / "out"
    sonotrace.predict(scan(tmp_path / "a"), model, out / "predictions.csv", dicom_out=out)
    assert (len(list(out.iterdir())), out.stat().st_mode & 0o077) == (3, 0)


def test_a_file_in_the_folders_place_is_refused_before_any_work(model, tmp_path, run):
    image = scan(tmp_path / "a")
    status, said = run("predict", image, "--model", model, "--dicom-out", image)
    assert (status, "Give --dicom-out the name of a folder" in said) == (2, True)


def test_plain_prediction_does_not_load_what_writes_dicom(model, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "sonotrace", "predict"]
    arguments = [scan(tmp_path / "a"), "--model", model]
    said = subprocess.run(command + arguments, capture_output=True, text=True, check=True).stderr
    assert "pydicom" in said
    assert not any(name in said for name in ("highdicom", "pynetdicom", "sonotrace.pacs"))
