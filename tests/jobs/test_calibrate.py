import shutil
import subprocess
import sys

import pytest

import sonotrace
from sonotrace.cohort.case import SYNTHETIC
from sonotrace.cohort.phantoms import write_phantoms
from sonotrace.inference.card import ModelCard
from sonotrace.storage import write_csv


@pytest.fixture(scope="module")
def local(phantoms, model, tmp_path_factory):
    """A model calibrated on the test phantoms, in a process that must not import PyTorch."""
    out = tmp_path_factory.mktemp("calibrated") / "local"
    script = "import sys; from sonotrace.cli import main\ntry: main()\n"
    script += "finally: assert 'torch' not in sys.modules"
    arguments = "calibrate", phantoms / "test", "--model", model, "--out", out
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "set on 12 local patients with cancer" in done.stderr
    return out


def test_only_probability_and_threshold_change(local, model, phantoms):
    image = phantoms / "test/images/synthetic-101.png"
    old, new = (sonotrace.Predictor(folder).assess(image) for folder in (model, local))
    assert new.logit == old.logit
    assert new.probability != old.probability
    assert new.decision == "suspicious"
    assert set(old.card.training.notes[:1]) < set(new.card.training.notes)
    assert not any(b"synthetic-1" in file.read_bytes() for file in local.iterdir())


def test_old_and_new_images_and_patients_are_left_out_of_an_evaluation(local, phantoms, tmp_path):
    write_phantoms(tmp_path, range(201, 205))
    fresh = sorted((tmp_path / "images").iterdir())
    seen = phantoms / "train/images/synthetic-001.png", phantoms / "test/images/synthetic-101.png"
    patients = "x", "y", "synthetic-002", "synthetic-102", "z", "w"
    rows = [
        {"image": image, "label": "benign", "patient": patient, "dataset": SYNTHETIC}
        for image, patient in zip((*seen, *fresh), patients, strict=True)
    ]
    write_csv(tmp_path / "mixed.csv", list(rows[0]), rows)
    metrics = sonotrace.evaluate(tmp_path / "mixed.csv", local, tmp_path / "report").metrics
    assert [exclusion.n for exclusion in metrics.flow.not_assessed] == [2, 2]
    assert metrics.n == 2


def test_cases_that_the_model_has_seen_do_not_count(local, phantoms, tmp_path, run):
    status, message = run("calibrate", phantoms / "test", "--model", local, "--out", tmp_path / "m")
    assert status == 2
    assert "too few cancers" in message
    assert not any(tmp_path.iterdir())


def test_the_model_itself_is_never_replaced(model, phantoms):
    with pytest.raises(sonotrace.SonotraceError, match="new folder"):
        sonotrace.calibrate(phantoms / "test", model, model, overwrite=True)
    assert not ModelCard.read(model).local


def test_a_missing_list_of_training_patients_is_not_forgotten(model, phantoms, tmp_path, run):
    shared = shutil.copytree(model, tmp_path / "shared")
    sonotrace.calibrate(phantoms / "test", shared, tmp_path / "new")
    arguments = phantoms / "test", "--model", tmp_path / "new", "--out", tmp_path / "report"
    assert "recognised only by their images" in run("evaluate", *arguments)[1]
