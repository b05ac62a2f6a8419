"""The service against its own OpenAPI description."""

import subprocess
import sys

import pytest
import schemathesis
from imaging.synthetic import dicom, save
from service import bench

from sonotrace.inference.assessment import prediction_columns

TOKEN = "a-secret-for-this-test"
# No schema can say that bytes are an ultrasound image, so a well-formed request may get 422.
SETTINGS = """
[checks.positive_data_acceptance]
expected-statuses = [200, 422]
"""


@pytest.mark.parametrize("token", [None, TOKEN])
def test_schemathesis_finds_no_fault(listen, tmp_path, monkeypatch, token):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    address = f"http://127.0.0.1:{listen(token=token)}/openapi.json"
    options = ["--checks", "all", "--seed", "0", "--max-examples", "30", "--no-color"]
    options += ["--suppress-health-check", "too_slow", "--request-timeout", "60"]
    options += ["--header", f"Authorization: Bearer {token}"] if token else []
    program = [sys.executable, "-m", "schemathesis.cli", "run", address, *options]
    run = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 3" in run.stdout, run.stdout


@pytest.mark.parametrize("card", [bench.CARD, bench.PLAIN])
def test_real_answers_are_as_described(start, picture, card):
    """Random bytes are never an image, so Schemathesis alone would not see these."""
    reader = start(card=card)
    description = reader.get("/openapi.json").json()
    row = description["components"]["schemas"]["Prediction"]
    assert row["required"] == prediction_columns(card)
    operation = schemathesis.openapi.from_dict(description)["/v1/predict"]["POST"]
    files = {
        "ok": picture,
        "no_mass": save(picture.with_name("b.png"), bench.scan(mass=None)),
        "unsupported": dicom(picture.with_name("ct"), [bench.scan()], Modality="CT"),
    }
    for status, file in files.items():
        response = reader.post("/v1/predict", files={"file": file.read_bytes()})
        assert response.json()["status"] == status
        operation.validate_response(response)


def test_it_has_only_the_stable_routes_and_says_when_a_token_is_needed(start):
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    paths = start(token=TOKEN).get("/openapi.json", headers=bearer).json()["paths"]
    assert list(paths) == ["/health", "/metrics", "/v1/predict"]
    assert paths["/v1/predict"]["post"]["security"] == [{"HTTPBearer": []}]
    assert "security" not in start().get("/openapi.json").text
