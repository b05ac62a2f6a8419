"""The command as a hospital runs it: in a process of its own, and against a real archive."""

import json
import re
import shlex
import socket
import subprocess
import threading
from io import BytesIO
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from pacs.clinic import (
    eventually,
    free_port,
    node_process,
    phantom,
    program,
    referred,
    scan,
    store,
)
from pydicom import dcmread

from sonotrace.pacs.spool import Spool

MANUAL = (Path(__file__).parents[2] / "docs/dicom.md").read_text()


class Orthanc:
    def __init__(self):
        self.dicom_port, self.http_port, self.node_port = free_port(), free_port(), free_port()

    def call(self, path, body=None):
        with build_opener(ProxyHandler({})).open(
            f"http://127.0.0.1:{self.http_port}/{path}", body, timeout=120
        ) as reply:
            return reply.read()

    def json(self, path, body=None):
        return json.loads(self.call(path, body))


@pytest.fixture
def orthanc(tmp_path):
    """Debian's Orthanc has no setting for its address, so it is told to refuse all but loopback."""
    server = Orthanc()
    settings = {
        "StorageDirectory": str(tmp_path / "orthanc"),
        "IndexDirectory": str(tmp_path / "orthanc"),
        "HttpPort": server.http_port,
        "RemoteAccessAllowed": False,
        "DicomPort": server.dicom_port,
        "DicomAet": "ORTHANC",
        "DicomCheckCalledAet": True,
        "DicomCheckModalityHost": True,
        "DicomAlwaysAllowEcho": False,
        "DicomAlwaysAllowStore": False,
        "DicomModalities": {"node": ["SONOTRACE", "127.0.0.1", server.node_port]},
    }
    (tmp_path / "orthanc.json").write_text(json.dumps(settings))
    log = tmp_path / "orthanc.log"
    with log.open("w") as said:
        process = subprocess.Popen([program("Orthanc"), tmp_path / "orthanc.json"], stderr=said)
    try:
        eventually(lambda: process.poll() is not None or "Orthanc has started" in log.read_text())
        assert process.poll() is None, log.read_text()
        yield server
    finally:
        process.kill()
        process.wait()


def documented(command, model, **ports):
    """Return the arguments of the manual's first such command, for this model and these ports."""
    line = re.search(rf"^    sonotrace {command} (.*)", MANUAL, re.M)[1]
    for written, port in ports.items():
        assert written in line
        line = line.replace(written, str(port))
    return [model if word == "model" else word for word in shlex.split(line)]


def test_a_study_goes_from_orthanc_and_back_with_its_results(orthanc, model, tmp_path):
    name = {"SpecificCharacterSet": "ISO_IR 100", "PatientName": "Müller^Zoë"}
    images = scan(tmp_path / "a", **name), scan(tmp_path / "b", [phantom(2)[0]] * 3, **name)
    (study,) = {orthanc.json("instances", image.read_bytes())["ParentStudy"] for image in images}
    ports = {"4242": orthanc.dicom_port, "11112": orthanc.node_port}
    spool, log = Spool(tmp_path / "spool", 0), tmp_path / "node.log"

    with node_process(log, *documented("listen", model, **ports), cwd=tmp_path) as (process, _):
        orthanc.call("modalities/node/echo", b"{}")
        # The second time, the study holds the results too.
        for instances in (2, 6):
            sent = orthanc.json("modalities/node/store", study.encode())
            assert (sent["InstancesCount"], sent["FailedInstancesCount"]) == (instances, 0)
            eventually(lambda: not spool.images() and not spool.results())
        process.terminate()
        assert process.wait(120) == 0

    assert orthanc.json("studies") == [study]
    held = [
        dcmread(BytesIO(orthanc.call(f"instances/{i}/file"))) for i in orthanc.json("instances")
    ]
    results = sorted((file.Modality, referred(file)) for file in held if file.Modality != "US")
    sources = [dcmread(image).SOPInstanceUID for image in images]
    assert results == sorted((kind, source) for kind in ("OT", "SR") for source in sources)
    assert {str(file.PatientName) for file in held} == {"Müller^Zoë"}
    assert log.read_text().count("sent to ORTHANC") == 4
    assert not re.search("Müller|P-17|Traceback", log.read_text())


def test_kills_lose_no_acknowledged_image(archive, model, tmp_path):
    spool, images = Spool(tmp_path / "spool", 0), [scan(tmp_path / str(i)) for i in range(4)]
    command = tmp_path / "log", "--archive", archive.address, "--model", model, "--port", 0
    command += "--spool", tmp_path / "spool"
    with node_process(*command) as (process, port):
        assert [store(port, image) for image in images] == [0] * 4

    # Killed again when the archive has a result, but has not yet said so.
    ready = threading.Event()
    archive.answer = lambda event: ready.wait(120) and (process.kill() or 0)
    archive.start()
    with node_process(*command) as (process, _):
        ready.set()
        process.wait(120)
    archive.answer = lambda event: 0
    with node_process(*command):
        eventually(lambda: not spool.images() and not spool.results())

    assert len(archive.taken) == 9
    results = {result.SOPInstanceUID: referred(result) for result in archive.taken}
    assert sorted(results.values()) == sorted(2 * [dcmread(i).SOPInstanceUID for i in images])


def test_the_manuals_other_examples_run(archive, model, tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans").mkdir()
    image = scan(tmp_path / "scans/a")
    assert run("predict", *documented("predict", model))[0] == 0
    assert len(list((tmp_path / "results").iterdir())) == 2

    port, names = free_port(), {}
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
    example = example.replace('"model"', repr(str(model))).replace("11112", str(port))
    start, stop = example.replace("4242", str(archive.port)).split("...\n")
    archive.start()
    exec(start, names)
    try:
        eventually(lambda: store(port, image) == 0)
        eventually(lambda: len(archive.taken) == 2)
    finally:
        exec(stop, names)
    written = {dcmread(file).SOPInstanceUID for file in (tmp_path / "results").iterdir()}
    assert {result.SOPInstanceUID for result in archive.taken} == written


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Choose another --port"),
        (["--archive", "127.0.0.1:104"], "Write it as PACS@"),
        (["--archive", "PACS@127.0.0.1:99999"], "Write it as PACS@"),
        (["--title", "PACS"], "both called PACS"),
        (["--title", "SEVENTEEN_LETTERS"], "not an AE title"),
        (["--caller", "US1"], "Write it as US1@"),
        (["--host", "nowhere"], "not an IP address"),
        (["--spool-limit", "0"], "not a size"),
    ],
)
def test_bad_settings_get_a_remedy(archive, model, tmp_path, run, monkeypatch, arguments, message):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    command = "listen", "--archive", archive.address, "--model", model, "--spool", tmp_path
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, said = run(*command, "--port", taken.getsockname()[1], *arguments)
    assert (status, message in said) == (2, True)
