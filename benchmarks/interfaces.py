"""Time each way of getting an answer, on a small still, a large still and a cine loop.

All three are DICOM files made from one scan, which the model must answer. Each time is a median,
from the file to its answer. The command line starts afresh for each file, and the rest are already
running. The node's time ends when an archive has both results. The exported file has no reader, so
pydicom decodes for it, and it is given as many frames of the loop as the others assess.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from queue import Queue
from statistics import median

import numpy as np
import onnxruntime
from load import BOUNDARY, serving
from PIL import Image, ImageOps
from pydicom import Dataset, dcmread, uid
from pydicom.pixels import iter_pixels
from pynetdicom import AE, evt

import sonotrace
from sonotrace.imaging import read_scans
from sonotrace.inference.frames import MOST_FRAMES
from sonotrace.inference.runtime import session_options
from sonotrace.pacs.entity import NO_DELAY

Way = Callable[[Path], float]
"""From a file to its probability, which is NaN if there is none."""

PROGRAM = [sys.executable, "-m", "sonotrace"]
LOOP_FRAMES = 120
PATIENCE = 300


def write_inputs(scan: Path, folder: Path) -> dict[str, Path]:
    """Write the three files, uncompressed, and return them by their headings."""
    tissue = Image.fromarray(next(read_scans(scan)).pixels)

    def screen(width: int, height: int, shift: int = 0) -> Image.Image:
        shown = ImageOps.contain(tissue, (width * 3 // 4, height * 3 // 4))
        frame = Image.new("L", (width, height))
        frame.paste(shown, (width // 8 + shift, height // 8))
        return frame

    inputs = {
        "Small still, 400x300 grey": np.asarray(screen(400, 300)),
        "Large still, 1920x1080 RGB": np.asarray(screen(1920, 1080).convert("RGB")),
        f"Loop, {LOOP_FRAMES} frames of 800x600 grey": np.stack(
            [screen(800, 600, frame // 4) for frame in range(LOOP_FRAMES)]
        ),
    }
    files = {}
    for number, (heading, pixels) in enumerate(inputs.items()):
        image, loop = Dataset(), len(pixels) == LOOP_FRAMES
        image.Modality, image.PatientID = "US", "benchmark"
        image.SOPClassUID = (
            uid.UltrasoundMultiFrameImageStorage if loop else uid.UltrasoundImageStorage
        )
        image.StudyInstanceUID, image.SeriesInstanceUID = uid.generate_uid(), uid.generate_uid()
        image.set_pixel_data(pixels, "RGB" if pixels.shape[-1] == 3 else "MONOCHROME2", 8)
        files[heading] = folder / f"{number}.dcm"
        image.save_as(files[heading], enforce_file_format=True)
    return files


@contextmanager
def command_line(model: Path, _: Path) -> Iterator[Way]:
    """Run `sonotrace predict` for each file."""

    def assess(file: Path) -> float:
        command = [*PROGRAM, "predict", file, "--model", model]
        table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return float(next(csv.DictReader(table.splitlines()))["probability"] or "nan")

    yield assess


@contextmanager
def python_api(model: Path, _: Path) -> Iterator[Way]:
    """Call a loaded `Predictor`."""
    predictor = sonotrace.Predictor(model)
    yield lambda file: float(predictor.assess(file).row().get("probability", "nan"))


@contextmanager
def http_service(model: Path, _: Path) -> Iterator[Way]:
    """Upload to `sonotrace serve`, over one connection for each file."""
    head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    kind = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}

    def assess(file: Path) -> float:
        form = b"".join([head.encode(), file.read_bytes(), f"\r\n--{BOUNDARY}--\r\n".encode()])
        with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
            connection.request("POST", "/v1/predict", form, kind)
            probability = json.load(connection.getresponse()).get("probability")
        return np.nan if probability is None else probability

    with serving(model) as port:
        yield assess


@contextmanager
def dicom_node(model: Path, folder: Path) -> Iterator[Way]:
    """Send to `sonotrace listen`, and wait at an archive on loopback for the results."""
    results: Queue[Dataset] = Queue()
    archive, log = AE("ARCHIVE"), folder / "node.log"
    archive.add_supported_context(uid.ComprehensiveSRStorage)
    archive.add_supported_context(uid.SecondaryCaptureImageStorage)
    handlers = [NO_DELAY, (evt.EVT_C_STORE, lambda event: results.put(event.dataset) or 0)]

    def assess(file: Path) -> float:
        image, scanner = dcmread(file), AE("SCANNER")
        # The node makes no second result for an image that it has seen.
        image.SOPInstanceUID = uid.generate_uid()
        scanner.add_requested_context(image.SOPClassUID, image.file_meta.TransferSyntaxUID)
        link = scanner.associate("127.0.0.1", port, ae_title="SONOTRACE", evt_handlers=[NO_DELAY])
        link.send_c_store(image)
        link.release()
        both = [results.get(timeout=PATIENCE) for _ in range(2)]
        return next((percent / 100 for result in both for percent in percents(result)), np.nan)

    with ExitStack() as stack:
        server = archive.start_server(("127.0.0.1", 0), block=False, evt_handlers=handlers)
        stack.callback(archive.shutdown)
        address = f"ARCHIVE@127.0.0.1:{server.server_address[1]}"
        command = [*PROGRAM, "listen", "--model", model, "--archive", address, "--port", "0"]
        sink = stack.enter_context(log.open("w"))
        node = stack.enter_context(
            subprocess.Popen([*command, "--spool", folder / "spool"], stderr=sink)
        )
        stack.callback(node.terminate)
        while not (listening := re.search(r"Listening as .* port (\d+)", log.read_text())):
            if node.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.1)
        port = int(listening[1])
        yield assess


def percents(item: Dataset) -> Iterator[float]:
    """Yield each probability of cancer in a structured report."""
    for child in item.get("ContentSequence", []):
        if child.ConceptNameCodeSequence[0].CodeMeaning == "Probability of cancer":
            yield float(child.MeasuredValueSequence[0].NumericValue)
        yield from percents(child)


@contextmanager
def exported_file(model: Path, folder: Path) -> Iterator[Way]:
    """Run the file that `sonotrace export` writes."""
    sonotrace.export(model, folder / "model.onnx")
    session = onnxruntime.InferenceSession(folder / "model.onnx", session_options())

    def assess(file: Path) -> float:
        frames = int(dcmread(file, stop_before_pixels=True).get("NumberOfFrames", 1))
        chosen = np.unique(np.linspace(0, frames - 1, MOST_FRAMES, dtype=int)).tolist()
        shown = map(Image.fromarray, iter_pixels(file, indices=chosen))
        inputs = ({"pixels": np.asarray(frame.convert("L"))} for frame in shown)
        return float(np.median([session.run(["probability"], one)[0] for one in inputs]))

    yield assess


WAYS = {
    "Python API": python_api,
    "Command line": command_line,
    "HTTP service": http_service,
    "DICOM node": dicom_node,
    "Exported file": exported_file,
}


def main(model: Path, scan: Path, repeats: int) -> None:
    """Print the table, and stop at the first answer that is not the Python API's."""
    with tempfile.TemporaryDirectory() as scratch:
        files, expected = write_inputs(scan, Path(scratch)), {}
        lines = [f"| Seconds | {' | '.join(files)} |", "|---|---|---|---|"]
        for name, start in WAYS.items():
            cells = []
            with start(model, Path(scratch)) as assess:
                for heading, file in files.items():
                    times = []
                    for _ in range(1 + repeats):
                        started, probability = time.perf_counter(), assess(file)
                        times.append(time.perf_counter() - started)
                        wanted = expected.setdefault(heading, probability)
                        if np.isnan(wanted):
                            sys.exit(f"{heading}: the model gives no answer. Choose another scan.")
                        if not abs(probability - wanted) <= 0.01:
                            sys.exit(f"{name}, {heading}: {probability}, not {wanted}.")
                    cells.append(f"{median(times[1:]):.3f}")
            lines.append(f"| {name} | {' | '.join(cells)} |")
    print(*lines, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("scan", type=Path, help="a picture or DICOM file with a mass in it")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs, after one to warm up")
    main(**vars(parser.parse_args()))
