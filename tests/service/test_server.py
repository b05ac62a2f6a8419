"""The real command, with a trained model."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from service import wire

from sonotrace import Predictor

MANUAL = (Path(__file__).parents[2] / "docs/service.md").read_text()


@pytest.fixture
def scan(phantoms):
    return min((phantoms / "test/images").iterdir())


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_shutdown_finishes_the_requests_in_hand(model, scan, tmp_path, stop):
    form, expected = wire.form(scan.read_bytes()), Predictor(model).assess(scan).row()
    limits = ["--queue", "4", "--upload-mib", "1"]
    with wire.command("--model", model, "--store", tmp_path, *limits) as (server, address):
        port = urlsplit(address).port
        uploads = [wire.Upload(port, form, sent=100) for _ in range(4)]
        wire.until_queued(port, 4)
        assert wire.Upload(port, form).answer()[0] == 503
        assert wire.Upload(port, bytes(2**21)).answer()[0] == 413

        def deaf():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port))

        server.send_signal(stop)
        wire.until(deaf)
        for upload in uploads:
            upload.send(form[100:])
        for status, answer in (upload.answer() for upload in uploads):
            assert status == 200
            assert answer.items() >= expected.items()
        assert server.wait(60) in (0, -signal.SIGTERM)


def test_the_manuals_examples_run(model, scan, tmp_path):
    if not shutil.which("curl"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("curl is not on PATH")
    shutil.copy(scan, tmp_path / "scan.png")
    (tmp_path / "model").symlink_to(model)
    start, *calls = re.findall(r"```sh\n(.*?)```", MANUAL, re.S)
    arguments = shlex.split(start.removeprefix("sonotrace serve"))
    with wire.command(*arguments, "--store", "store", cwd=tmp_path) as (_, address):
        script = "".join(calls).replace("http://127.0.0.1:8000/", address)
        direct = os.environ | {"no_proxy": "127.0.0.1"}
        said = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=direct, text=True)

    answer = json.loads((tmp_path / "answer.json").read_text())
    assert answer.items() >= (Predictor(model).assess(scan).row() | {"image": "scan.png"}).items()
    assert '"status":"ok"' in said
    assert "/v1/predict" in json.loads((tmp_path / "openapi.json").read_text())["paths"]
    metrics = re.findall(r"^\| `(sonotrace_\w+)`", MANUAL, re.M)
    assert metrics
    assert [name for name in metrics if name not in said] == []
