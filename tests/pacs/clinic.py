"""A scanner, an archive and a node on loopback, and readers for what passes between them."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from imaging.synthetic import dicom
from pydicom import dcmread, uid
from pynetdicom import AE, evt

from sonotrace.cohort.phantoms import Traits, draw_phantom

SR, SC = uid.ComprehensiveSRStorage, uid.SecondaryCaptureImageStorage
STUDY = {
    "PatientID": "P-17",
    "PatientSex": "F",
    "StudyInstanceUID": "2.25.1",
    "SeriesInstanceUID": "2.25.2",
    "StudyDate": "20240102",
    "StudyTime": "101500",
    "StudyID": "4",
    "AccessionNumber": "A-9",
    "ImageLaterality": "L",
}


def program(name):
    """Find one of Debian's DICOM programs. Without it, a test skips, except in CI."""
    if found := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
        return found
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop(f"{name} is missing; install Debian's orthanc, dicom3tools and dcmtk")


def phantom(seed=1, *, suspicious=True):
    """Return a scan, and the true outline of its mass."""
    traits = Traits(suspicious, suspicious, suspicious, not suspicious, suspicious)
    return draw_phantom(traits, np.random.default_rng(seed))


def scan(path, frames=None, **tags):
    frames = [phantom()[0]] if frames is None else frames
    kind = {"SOPClassUID": uid.UltrasoundMultiFrameImageStorage} if frames[1:] else {}
    return dicom(path, frames, **STUDY | kind | tags)


def items(item):
    """Return every content item of a report, by the meaning of its name."""
    found = {}
    for child in item.get("ContentSequence", []):
        found.setdefault(child.ConceptNameCodeSequence[0].CodeMeaning, []).append(child)
        for name, below in items(child).items():
            found.setdefault(name, []).extend(below)
    return found


def referred(result):
    """Return the UID of the image that a result is about."""
    (source,) = {e.value for e in result.iterall() if e.keyword == "ReferencedSOPInstanceUID"}
    return source


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def calling(port, kind, syntaxes, title="US1", called="SONOTRACE", address="127.0.0.1"):
    scanner = AE(title)
    scanner.add_requested_context(kind, syntaxes)
    link = scanner.associate("127.0.0.1", port, ae_title=called, bind_address=(address, 0))
    try:
        yield link
    finally:
        link.release()


def store(port, image, **who):
    """Send a file or data set as it is encoded. Return the status, or None if there was none."""
    image = dcmread(image) if isinstance(image, os.PathLike) else image
    with calling(port, image.SOPClassUID, image.file_meta.TransferSyntaxUID, **who) as link:
        return link.send_c_store(image).get("Status") if link.is_established else None


class Archive:
    """Keeps every delivery, repeats included. `answer` gives the status for each."""

    def __init__(self):
        self.port, self.taken, self.offers = free_port(), [], 0
        self.address = f"PACS@127.0.0.1:{self.port}"
        self.answer = lambda event: 0
        self._entity = AE("PACS")

    def start(self, kinds=(SR, SC), syntax=uid.ExplicitVRLittleEndian):
        self._entity.supported_contexts = []
        for kind in kinds:
            self._entity.add_supported_context(kind, syntax)
        handlers = [(evt.EVT_C_STORE, self._store)]
        self._entity.start_server(("127.0.0.1", self.port), block=False, evt_handlers=handlers)

    def stop(self):
        self._entity.shutdown()

    def _store(self, event):
        self.offers += 1
        if not (status := self.answer(event)):
            self.taken.append(event.dataset)
        return status


@contextmanager
def node_process(log, *arguments, cwd=None):
    """Run `sonotrace listen`, and yield the process and its port."""
    with log.open("w") as said:
        command = [sys.executable, "-m", "sonotrace", "listen", *map(str, arguments)]
        process = subprocess.Popen(command, stderr=said, cwd=cwd)

    def port():
        assert process.poll() is None, log.read_text()
        return re.search(r"Listening as .* port (\d+)", log.read_text())

    try:
        yield process, int(eventually(port)[1])
    finally:
        process.kill()
        process.wait()
