import errno
from dataclasses import replace
from tempfile import SpooledTemporaryFile

import numpy as np
import pytest
from imaging.synthetic import dicom, save
from service import bench, wire


def predict(reader, path):
    return reader.post("/v1/predict", files={"file": (path.name, path.read_bytes())})


def test_health_names_the_model(start):
    assert start().get("/health").json().items() >= {"status": "ok", "model": "bench"}.items()


def test_a_prediction_has_the_fields_of_the_table_and_keeps_nothing(start, picture, tmp_path):
    assert predict(start(), picture).json() == {
        "image": "a.png",
        "status": "ok",
        "note": "",
        "probability": pytest.approx(bench.probability(), abs=1e-6),
        "decision": "below_threshold",
        "shape": "oval or round",
        "shape_score": 0.2,
        "margin": "circumscribed",
        "margin_score": 0.3,
    }
    assert not any(path.is_file() for path in (tmp_path / "store").rglob("*"))


def test_no_copy_is_left_in_the_temporary_folder(start, picture, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    assert predict(start(), picture).status_code == 200
    assert not any((tmp_path / "temporary").iterdir())


def test_no_mass_is_an_answer_with_empty_fields(start, picture):
    response = predict(start(), save(picture, bench.scan(mass=None)))
    assert response.status_code == 200
    assert response.json()["note"] == "no mass found; cancer not excluded"
    assert response.json()["probability"] is response.json()["shape"] is None


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"words", "not an intact")])
def test_a_bad_file_is_refused_with_its_cause(start, picture, content, cause):
    picture.write_bytes(content)
    response = predict(start(), picture)
    assert (response.status_code, response.json()["status"]) == (422, "unreadable")
    assert cause in response.json()["detail"]


def test_another_modality_is_refused(start, tmp_path):
    response = predict(start(), dicom(tmp_path / "ct", [bench.scan()], Modality="CT"))
    assert (response.status_code, response.json()["status"]) == (422, "unsupported")


def test_a_missing_field_is_named(start):
    response = start().post("/v1/predict", files={"image": b"x"})
    assert response.status_code == 422
    assert "file" in response.json()["detail"]


def test_two_files_are_refused_rather_than_one_chosen(start, picture):
    files = [("file", (name, picture.read_bytes())) for name in ("left.png", "right.png")]
    response = start().post("/v1/predict", files=files)
    assert response.status_code == 400
    assert "Too many files" in response.json()["detail"]


def test_a_form_that_is_cut_short_is_not_assessed(start, picture):
    form = wire.form(picture.read_bytes())[:-30]
    response = start().post("/v1/predict", content=form, headers=wire.FORM)
    assert (response.status_code, list(response.json())) == (422, ["detail"])


def test_a_damaged_model_is_not_blamed_on_the_caller(start, picture, monkeypatch):
    look = bench.Network.look
    monkeypatch.setattr(bench.Network, "look", lambda *view: replace(look(*view), logit=np.nan))
    response = predict(start(), picture)
    assert response.status_code == 500
    assert "damaged" in response.json()["detail"]


def test_nor_is_a_full_disk(start, picture, monkeypatch):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(SpooledTemporaryFile, "write", write)
    response = predict(start(), picture)
    assert response.status_code == 500
    assert "No space left" in response.json()["detail"]
