import numpy as np
import pytest
from imaging.synthetic import dicom, save
from service import bench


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


@pytest.mark.parametrize("declared", [True, False])
def test_an_upload_is_bounded_whether_or_not_it_declares_its_length(start, declared):
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    parts = [head, np.random.default_rng(0).bytes(2**21), b"\r\n--b--\r\n"]
    response = start(most_bytes=2**20).post(
        "/v1/predict",
        content=b"".join(parts) if declared else iter(parts),
        headers={"Content-Type": "multipart/form-data; boundary=b"},
    )
    assert response.status_code == 413
    assert "limit of 1 MiB" in response.json()["detail"]
