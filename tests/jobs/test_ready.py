import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from tables import phantom_rows, read_rows, write_table

import sonotrace
from sonotrace.inference.card import MODEL_FILES, ModelCard
from sonotrace.inference.seen import read_patient_list
from sonotrace.jobs.train import Trained


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_no_model_means_the_ready_made_one(ready, model, phantoms, tmp_path, run):
    image = phantom_rows(phantoms / "test")[0]["image"]
    status, said = run("predict", image, "--out", tmp_path / "default.csv")
    assert (status, f"ready-made model, {ModelCard.read(model).id}" in said) == (0, True)
    assert run("predict", image, "--out", tmp_path / "named.csv", "--model", model)[0] == 0
    assert read_rows(tmp_path / "default.csv") == read_rows(tmp_path / "named.csv")
    assert sonotrace.Predictor().card == ModelCard.read(model)


@pytest.mark.parametrize(
    "command", [("predict", __file__), ("serve",), ("listen", "--archive=A@127.0.0.1:1")]
)
def test_an_installation_without_one_says_so(command, tmp_path, run, monkeypatch):
    monkeypatch.setattr("sonotrace.inference.card.READY", tmp_path / "none")
    status, said = run(*command)
    assert (status, "no ready-made model" in said) == (2, True)


def test_its_own_images_are_left_out_and_it_is_left_alone(ready, phantoms, tmp_path, run):
    before = files(ready.parent)
    rows = phantom_rows(phantoms / "train")[:3] + phantom_rows(phantoms / "test")
    table = write_table(tmp_path / "t.csv", rows)
    for command in ("evaluate", "calibrate"):
        status, said = run(command, table, "--out", tmp_path / command)
        assert (status, "3 images learned or calibrated from" in said) == (0, True)
        assert "recognised only by their images" not in said
    assert files(ready.parent) == before


def test_no_output_replaces_it_or_lands_in_the_package(ready, phantoms, tmp_path, run):
    before, data = files(ready.parent), phantoms / "test"
    (tmp_path / "link").symlink_to(ready)
    for command in (
        ("train", data, "--out", ready),
        ("calibrate", data, "--out", tmp_path / "link"),
        ("predict", data, "--out", ready / "model.json"),
        ("evaluate", data, "--out", ready / "report"),
        ("check", tmp_path / "no data", "--out", Path(sonotrace.__path__[0], "checked")),
    ):
        status, said = run(*command, "--overwrite")
        assert (status, "part of the installed sonotrace" in said) == (2, True)
    assert files(ready.parent) == before


def test_the_script_installs_only_a_whole_model_and_keeps_its_card(model, tmp_path):
    install = runpy.run_path(Path(__file__).parents[2] / "scripts/ready_model.py")["install"]
    (home := tmp_path / "ready").mkdir()
    (home / "README.md").write_text("card")
    trained = Trained(model, ModelCard.read(model), ())
    with pytest.raises(sonotrace.SonotraceError, match="lacks halo"):
        install(trained, home)

    shape, *_ = concepts = trained.card.concepts
    more = [shape.model_copy(update={"name": name}) for name in ("halo", "calcifications")]
    whole = trained.card.model_copy(update={"concepts": (*concepts, *more)})
    install(replace(trained, card=whole), home)
    assert {path.name for path in home.iterdir()} == {*MODEL_FILES, "README.md"}
    assert read_patient_list(home, whole).datasets
    assert (home / "README.md").read_text() == "card"
