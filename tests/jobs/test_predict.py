import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from tables import read_rows

import sonotrace
from sonotrace.errors import SonotraceError
from sonotrace.inference.runtime import Look, Runtime


@pytest.fixture
def scan(phantoms):
    return phantoms / "test/images/synthetic-102.png"


def test_every_file_gets_a_row_and_only_good_ones_an_answer(model, scan, tmp_path, run):
    folder = tmp_path / "scans"
    folder.mkdir()
    shutil.copy(scan, folder / "a.png")
    (folder / "b.png").write_bytes(scan.read_bytes()[:500])
    Image.new("L", (300, 300)).save(folder / "c.png")

    status, _ = run("predict", folder, "--model", model, "--out", tmp_path / "out.csv")

    good, *bad = rows = read_rows(tmp_path / "out.csv")
    assert status == 1
    assert [row["status"] for row in rows] == ["ok", "unreadable", "unsupported"]
    assert good["decision"] in {"suspicious", "below_threshold"}
    assert 0 <= float(good["shape_score"]) <= 1
    assert all([key for key in row if row[key]] == ["image", "status", "note"] for row in bad)


def test_no_mass_does_not_exclude_cancer(model, scan, monkeypatch):
    nothing = Look(0, confidence=0)
    monkeypatch.setattr(Runtime, "look", lambda *_: nothing)
    row = sonotrace.Predictor(model).assess(scan).row()
    assert row == {"status": "no_mass", "note": "no mass found; cancer not excluded"}


def test_the_box_is_on_the_mass_in_the_files_own_pixels(model, scan, phantoms, tmp_path):
    screen = Image.new("L", (1400, 1000))
    screen.paste(Image.open(scan).resize((720, 624)), (500, 200))
    screen.save(tmp_path / "screen.png")
    y, x = np.argwhere(np.asarray(Image.open(phantoms / "test/masks" / scan.name))).mean(0)
    box = sonotrace.Predictor(model).assess(tmp_path / "screen.png").box
    centre = box.x + box.width / 2, box.y + box.height / 2
    assert centre == pytest.approx((500 + 3 * x, 200 + 3 * y), abs=40)


def test_one_scan_gives_one_answer_in_every_lossless_container(model, scan, tmp_path):
    grey = Image.open(scan)
    grey.convert("RGBA").save(tmp_path / "alpha.png")
    grey.convert("P").save(tmp_path / "palette.bmp")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save(tmp_path / "deep.tif")
    answers = sonotrace.Predictor(model).assess_all([scan, *tmp_path.iterdir()])
    first, *others = (answer.probability for answer in answers)
    assert others == pytest.approx([first] * 3, abs=0.01)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("model.json", None, "not a model folder"),
        ("model.json", {"format": 99}, "Upgrade sonotrace"),
        ("model.json", {"threshold": 7}, "damaged"),
        ("model.json", {"id": "other"}, "another model"),
        ("model.onnx", None, "missing or damaged"),
    ],
)
def test_a_bad_model_folder_is_refused(model, scan, tmp_path, run, file, change, message):
    path = shutil.copytree(model, tmp_path / "model") / file
    if change:
        path.write_text(json.dumps(json.loads(path.read_text()) | change))
    else:
        path.unlink()
    status, said = run("predict", scan, "--model", path.parent, "--out", tmp_path / "out.csv")
    assert (status, message in said) == (2, True)
    assert not (tmp_path / "out.csv").exists()


def test_predicting_loads_no_pytorch_and_leaves_no_telemetry_id(model, scan, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "sonotrace", "predict", scan]
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    done = subprocess.run(
        [*command, "--model", model], env=environment, capture_output=True, text=True, check=True
    )
    assert done.stdout.startswith("image,status,note,probability,decision,shape,shape_score")
    assert "onnxruntime" in done.stderr
    assert "torch" not in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_name_that_the_terminal_cannot_show_is_escaped(model, scan, tmp_path, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    sonotrace.predict(shutil.copy(scan, tmp_path / "Zoë.png"), model)
    assert rb"Zo\xeb.png,ok," in terminal.buffer.getvalue()


def test_a_picture_that_the_network_does_not_take_for_ultrasound_is_refused(
    model, scan, monkeypatch
):
    monkeypatch.setattr(Runtime, "look", lambda *_: Look(3, ultrasound=0.2))
    answer = sonotrace.Predictor(model).assess(scan)
    assert (answer.status, answer.probability) == ("unsupported", None)


def test_changed_weights_are_refused(model, tmp_path):
    weights = shutil.copytree(model, tmp_path / "model") / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-2] + b"ab")
    with pytest.raises(SonotraceError, match="damaged"):
        sonotrace.Predictor(tmp_path / "model")
