import json
import re
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from imaging.synthetic import save, screen, tissue
from PIL import Image
from tables import phantom_rows

import sonotrace
from sonotrace.inference.card import Calibration, ModelCard
from sonotrace.inference.portable.graph import portable_model
from sonotrace.jobs import export as job

MANUAL = (Path(__file__).parents[2] / "docs/export.md").read_text()


@pytest.fixture(scope="module")
def exported(model, tmp_path_factory):
    file = tmp_path_factory.mktemp("exported") / "model.onnx"
    agreement = sonotrace.export(model, file)
    assert agreement.answered > 6
    assert agreement.largest_gap < 1e-3
    return file


def rows_of(file, images):
    """Yield the file's answers as `predictions.csv` has them, with the box."""
    session = onnxruntime.InferenceSession(file)
    about = session.get_modelmeta().custom_metadata_map
    names = [output.name for output in session.get_outputs()]
    for image in images:
        outputs = session.run(None, {"pixels": np.asarray(Image.open(image))})
        given = {name: value.tolist() for name, value in zip(names, outputs, strict=True)}
        row = {"status": json.loads(about["statuses"])[given["status"]]}
        row |= {name: given[name] for name in ("probability", "decision")}
        concepts = json.loads(about["lexicon"]), given["concept_levels"], given["concept_scores"]
        for concept, level, score in zip(*concepts, strict=True):
            row |= {concept["name"]: level, f"{concept['name']}_score": score}
        yield {key: cell for key, cell in row.items() if cell == cell != ""}, given["box"]


def agreed_answers(file, model, images):
    answers = list(sonotrace.Predictor(model).assess_all(images))
    for (row, box), answer in zip(rows_of(file, images), answers, strict=True):
        expected = answer.row()
        del expected["note"]
        assert row == pytest.approx(expected, abs=1e-3)
        assert box == pytest.approx(list(answer.box or [np.nan] * 4), abs=0.1, nan_ok=True)
    return answers


def altered(model, tmp_path, output, value):
    """Copy a model, with one output of its graph held at a value."""
    folder = Path(shutil.copytree(model, tmp_path / "altered"))
    graph = onnx.load(folder / "model.onnx", load_external_data=False)
    for node in graph.graph.node:
        for names in (node.input, node.output):
            names[:] = ["unheard" if name == output else name for name in names]
    held = onnx.numpy_helper.from_array(value)
    graph.graph.node.append(onnx.helper.make_node("Constant", [], [output], value=held))
    (folder / "model.onnx").write_bytes(graph.SerializeToString())
    return folder


def test_the_file_answers_as_the_model_does(exported, model, phantoms, tmp_path):
    images = sorted((phantoms / "test/images").iterdir())[:16]
    scan = np.asarray(Image.open(images[0]))
    noise = np.random.default_rng(0).integers(256, size=(200, 200), dtype=np.uint8)
    others = screen(scan), scan[:, 70:], 0 * scan, scan[:1, :1], noise
    images += [save(tmp_path / f"{number}.png", pixels) for number, pixels in enumerate(others)]
    answers = agreed_answers(exported, model, images)
    assert {answer.decision for answer in answers} == {"suspicious", "below_threshold", None}
    assert [answer.status for answer in answers[-3:]] == ["unsupported"] * 3
    assert answers[16].box.x == pytest.approx(answers[0].box.x + 130)


def test_the_file_describes_itself_and_holds_its_weights_once(exported, model):
    file, card = onnx.load(exported, load_external_data=False), ModelCard.read(model)
    onnx.checker.check_model(file, full_check=True)
    assert [given.name for given in file.graph.input] == ["pixels"]
    about = {entry.key: entry.value for entry in file.metadata_props}
    assert (about["format"], float(about["threshold"])) == ("1", card.threshold)
    assert "research" in about["notice"]
    assert "synthetic" in about["notes"]
    assert all(f"`{name}`" in MANUAL for name in [*about, *(o.name for o in file.graph.output)])
    assert exported.stat().st_size < (model / "weights.safetensors").stat().st_size + 500_000
    assert b".py" not in b"".join(node.SerializeToString() for node in file.graph.node)


def test_the_manuals_example_needs_no_pytorch_or_sonotrace(exported, model, phantoms, tmp_path):
    (site := tmp_path / "site").mkdir()
    for package in map(distribution, ("onnxruntime", "numpy", "pillow")):
        for name in {file.parts[0] for file in package.files} - {".."}:
            (site / name).symlink_to(package.locate_file(name))
    shutil.copy(exported, tmp_path / "model.onnx")
    scan = shutil.copy(phantoms / "test/images/synthetic-102.png", tmp_path / "scan.png")

    def python(code):
        prelude = f"import sys; sys.path.append({str(site)!r})\n"
        command = [sys.executable, "-I", "-S", "-c", prelude + code]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert all("No module" in python(f"import {name}").stderr for name in ("torch", "sonotrace"))
    example = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]
    assert len(example.replace("\n\n", "\n").splitlines()) <= 10
    done, answer = python(example), sonotrace.Predictor(model).assess(scan)
    assert (done.returncode, done.stderr) == (0, "")
    status, probability, decision = done.stdout.split()[:3]
    assert (status, decision) == ("ok", answer.decision)
    assert float(probability) == pytest.approx(answer.probability, abs=1e-3)
    assert f"shape {answer.concepts['shape'].level} " in done.stdout


def test_a_plain_encoder_has_no_concepts_or_box(phantoms, tmp_path):
    for row in phantom_rows(phantoms / "train")[:30]:
        (tmp_path / "data" / row["label"]).mkdir(parents=True, exist_ok=True)
        shutil.copy(row["image"], tmp_path / "data" / row["label"])
    plain = sonotrace.train(tmp_path / "data", tmp_path / "plain", recipe="demo", epochs=1).folder
    sonotrace.export(plain, tmp_path / "plain.onnx")
    images = [phantoms / "test/images/synthetic-102.png", save(tmp_path / "a.png", 0 * tissue())]
    answer, blank = agreed_answers(tmp_path / "plain.onnx", plain, images)
    assert (answer.status, answer.concepts, answer.box) == ("ok", {}, None)
    assert blank.status == "unsupported"


@pytest.mark.parametrize(
    ("output", "value", "status"),
    [("confidence", np.float32(0), "no_mass"), ("ultrasound", np.float32(0.05), "unsupported")],
)
def test_what_the_network_refuses_gets_no_answer(model, phantoms, tmp_path, output, value, status):
    refusing = altered(model, tmp_path, output, np.array(value))
    assert sonotrace.export(refusing, tmp_path / "out.onnx").answered == 0
    images = [phantoms / "test/images/synthetic-102.png"]
    assert agreed_answers(tmp_path / "out.onnx", refusing, images)[0].status == status


@pytest.mark.parametrize("answers", [True, False])
def test_a_file_that_differs_is_not_written(model, tmp_path, run, monkeypatch, answers):
    def miscalibrated(folder, card):
        line = card.calibration
        wrong = Calibration(slope=line.slope, intercept=line.intercept + 0.1)
        return portable_model(folder, card.model_copy(update={"calibration": wrong}))

    monkeypatch.setattr(job, "portable_model", miscalibrated)
    source = model if answers else altered(model, tmp_path, "confidence", np.array(0, np.float32))
    status, said = run("export", "--model", source, "--out", tmp_path / "out/model.onnx")
    assert (status, "nothing was written" in said) == (2, True)
    assert not list((tmp_path / "out").iterdir())


def test_a_dual_view_to_check_on_fails_and_keeps_the_old_file(model, phantoms, tmp_path, run):
    scans = [
        np.asarray(Image.open(phantoms / f"test/images/synthetic-{n}.png")) for n in (102, 105)
    ]
    dual = save(tmp_path / "dual.png", np.hstack([scans[0], 0 * scans[0][:, :8], scans[1]]))
    (out := tmp_path / "model.onnx").write_text("old")
    status, said = run("export", "--model", model, "--out", out, "--check-on", dual, "--overwrite")
    assert (status, "dual.png" in said, out.read_text()) == (2, True, "old")


def test_mistakes_are_named_and_cost_nothing(model, tmp_path, run, monkeypatch):
    monkeypatch.setattr(job, "portable_model", None)
    copy, out = Path(shutil.copytree(model, tmp_path / "model")), tmp_path / "out.onnx"
    (tmp_path / "empty").mkdir()
    for arguments, words in (
        (["--out", copy / "model.onnx", "--overwrite"], "the model itself"),
        (["--out", tmp_path], "is a folder"),
        (["--out", out, "--check-on", tmp_path / "empty"], "no image"),
        (["--out", out, "--check-on", tmp_path / "absent.png"], "absent.png"),
    ):
        status, said = run("export", "--model", copy, *arguments)
        assert (status, words in said, out.exists()) == (2, True, False)
    assert (copy / "model.onnx").read_bytes() == (model / "model.onnx").read_bytes()

    (copy / "weights.safetensors").write_bytes(b"damaged")
    status, said = run("export", "--model", copy, "--out", out)
    assert (status, "damaged" in said, out.exists()) == (2, True, False)
