import pytest
from service import bench, wire

from sonotrace.inference.predictor import Predictor


def test_answers_and_refusals_are_counted_and_nobody_is_named(start, picture):
    reader = start()
    for content in (picture.read_bytes(), picture.read_bytes(), b"Doe"):
        reader.post("/v1/predict?Doe", files={"file": ("Doe.png", content)})
    reader.post("/v1/predict", headers={"Host": "Doe.example"})
    reader.request("DOE", "/Doe")
    scan = reader.upload(picture.rename(picture.with_name("Doe.png")))
    reader.read(scan)

    text = reader.get("/metrics").text
    assert "doe" not in text.lower()
    assert scan["id"] not in text
    expected = {
        ("sonotrace_requests_total", "200", "/v1/predict"): 2,
        ("sonotrace_requests_total", "422", "/v1/predict"): 1,
        ("sonotrace_requests_total", "403", "/v1/predict"): 1,
        ("sonotrace_requests_total", "200", "other"): 2,
        ("sonotrace_request_seconds_count", "/v1/predict"): 2,
        ("sonotrace_predictions_total", "ok"): 2,
        ("sonotrace_predictions_total", "unreadable"): 1,
        ("sonotrace_predictions_total", "no_mass"): 0,
        ("sonotrace_queue_length",): 0,
        ("sonotrace_queue_limit",): 64,
    }
    assert wire.samples(text).items() >= expected.items()
    assert f'model="{bench.CARD.id}"' in text


def test_a_crash_is_counted_and_frees_its_place(start, monkeypatch):
    reader = start()
    monkeypatch.setattr(Predictor, "assess", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        reader.post("/v1/predict", files={"file": b"x"})
    counts = wire.samples(reader.get("/metrics").text)
    assert counts["sonotrace_requests_total", "500", "/v1/predict"] == 1
    assert counts["sonotrace_queue_length",] == 0
