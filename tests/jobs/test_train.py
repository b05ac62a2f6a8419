import json
from pathlib import Path

import pytest
from tables import phantom_rows, read_rows, write_table

import sonotrace
from sonotrace.inference.card import MODEL_FILES
from sonotrace.training.recipe import RECIPES


def test_the_model_learns_the_phantoms(model, phantoms, tmp_path):
    sonotrace.evaluate(phantoms / "test", model, tmp_path)
    assert json.loads((tmp_path / "metrics.json").read_text())["auc"]["value"] > 0.8


def test_the_folder_holds_no_patient_report_or_path(model, phantoms):
    assert sorted(file.name for file in model.iterdir()) == sorted(MODEL_FILES)
    assert len({file.stat().st_mode for file in model.iterdir()}) == 1
    assert sorted(file.name for file in model.parent.iterdir()) == ["model", "model.patients.json"]
    for file in [*model.iterdir(), model.with_name("model.patients.json")]:
        for secret in (
            "synthetic-0",
            "parallel to the skin",
            phantoms,
            Path(sonotrace.__path__[0]),
        ):
            assert str(secret).encode() not in file.read_bytes()


def test_a_model_is_not_replaced_unasked(model, phantoms, run):
    before = (model / "weights.safetensors").read_bytes()
    status, said = run("train", phantoms / "train", "--out", model)
    assert (status, "--overwrite" in said) == (2, True)
    assert (model / "weights.safetensors").read_bytes() == before


def test_a_full_disk_leaves_the_good_model(phantoms, tmp_path, run, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "model").mkdir()
    (tmp_path / "model/weights.safetensors").write_text("good")
    monkeypatch.setattr("sonotrace.training.fit.export_network", full)
    options = "--recipe=demo", "--epochs=1", "--overwrite"
    status, said = run("train", phantoms / "test", "--out", tmp_path / "model", *options)
    assert (status, "No space left" in said) == (2, True)
    assert [file.read_text() for file in (tmp_path / "model").iterdir()] == ["good"]


def test_evaluate_leaves_out_seen_images_and_their_patients(model, phantoms, tmp_path, run):
    seen, unseen = phantom_rows(phantoms / "train"), phantom_rows(phantoms / "test")
    renamed = [row | {"patient": f"new-{n}"} for n, row in enumerate(seen[:3])]
    revisit = unseen[0] | {"patient": seen[50]["patient"]}
    namesake = unseen[1] | {"patient": seen[51]["patient"], "dataset": "elsewhere"}
    table = write_table(tmp_path / "t.csv", [*renamed, revisit, namesake, *unseen[2:]])

    status, said = run("evaluate", table, "--model", model, "--out", tmp_path / "out")

    assert status == 0
    assert "3 images learned or calibrated from" in said
    assert "1 image of a patient that the model has seen" in said
    scored = [row["image"] for row in read_rows(tmp_path / "out/predictions.csv")]
    assert scored == [row["image"] for row in unseen[1:]]
    with pytest.raises(sonotrace.SonotraceError, match="has seen every one"):
        sonotrace.evaluate(phantoms / "train", model, tmp_path / "none")


def test_a_group_is_remembered_like_a_patient(phantoms, tmp_path):
    def table(name, rows):
        rows = [row | {"group": f"p{n}"} for n, row in enumerate(rows)]
        return write_table(tmp_path / name, rows, without=["patient", "mask"])

    seen = table("a.csv", phantom_rows(phantoms / "train")[:20])
    sonotrace.train(seen, tmp_path / "model", recipe="demo", epochs=1)
    later = table("b.csv", phantom_rows(phantoms / "test"))
    assert sonotrace.evaluate(later, tmp_path / "model", tmp_path / "out").metrics.n == 10


def test_no_list_of_patients_is_put_in_a_model_folder(model, phantoms):
    with pytest.raises(sonotrace.SonotraceError, match="outside a model folder"):
        sonotrace.train(phantoms / "train", model / "local")


def test_crossval_scores_each_case_once_even_a_broken_one(phantoms, tmp_path, run):
    rows = phantom_rows(phantoms / "train")[:40]
    rows = [row | {"fold": n % 2} for n, row in enumerate(rows)]
    rows[7]["image"] = str(tmp_path / "lost.png")
    table = write_table(tmp_path / "t.csv", rows, without=["mask"])

    status, said = run("crossval", table, "--out", tmp_path / "cv", "--recipe=demo", "--epochs=1")

    assert (status, "lost.png" in said) == (1, True)
    scored = {row["image"]: row for row in read_rows(tmp_path / "cv/predictions.csv")}
    assert {image: int(row["fold"]) for image, row in scored.items()} == {
        row["image"]: row["fold"] for row in rows
    }
    assert scored[rows[7]["image"]]["status"] == "unreadable"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cv", "t.csv"]


def test_the_default_recipe_runs_on_radiologists_reports(real_data, tmp_path):
    data = real_data / "breast"
    # Small views and few blocks save time. tests/test_ready_made.py trains the recipe's own size.
    recipe = RECIPES["default"].model_copy(update={"side": 56, "depth": 1 / 6})
    card = sonotrace.train(data, tmp_path / "model", recipe=recipe, epochs=1, hold_out_fold=1).card
    assert {concept.name for concept in card.concepts if concept.reported} == {
        *("shape", "margin", "echo_pattern", "posterior_features", "calcifications", "halo")
    }
    assert [concept.name for concept in card.concepts if not concept.reported] == ["orientation"]
    metrics = sonotrace.evaluate(data, tmp_path / "model", tmp_path / "out", fold=1).metrics
    tallies = card.training.weights, card.training.calibration
    assert metrics.n + sum(tally.patients for tally in tallies) == 252
    # After one epoch the locator is unsure of every mass, and the model must still answer.
    assert sum(metrics.unanswered.values()) <= 0.1 * metrics.n


def test_a_model_that_would_never_learn_to_locate_is_refused(phantoms, tmp_path):
    recipe = RECIPES["demo"].model_copy(update={"wide_batch": 0})
    with pytest.raises(sonotrace.SonotraceError, match="never learn to find a mass"):
        sonotrace.train(phantoms / "train", tmp_path / "model", recipe=recipe)
