"""Load `sonotrace serve` with clients on loopback, and check its answers, memory and throughput.

The server has its default settings, and shares the machine with the clients. Batch prediction runs
on the same files before and after, for half as long each time. Memory is read from `/metrics`,
which has it on Linux only. The exit status is 1 if a target is missed.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import cycle, takewhile
from math import isclose
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonotrace import Predictor
from sonotrace.cohort.reading.layouts import find_scans
from sonotrace.inference.assessment import prediction_columns

MOST_FILES = 256
LEAST_SHARE = 0.7
MOST_GROWTH = 0.05
BOUNDARY = uuid.uuid4().hex


class Call(NamedTuple):
    """A request's body, and the code and fields that must come back."""

    form: bytes
    code: int
    row: dict[str, object]

    def is_met_by(self, code: int, answer: dict[str, object]) -> bool:
        def same(ours: object, theirs: object) -> bool:
            if isinstance(ours, float) and isinstance(theirs, float):
                return isclose(ours, theirs, abs_tol=2e-6)  # Both are rounded to six places.
            return ours == theirs

        fields = (name in answer and same(cell, answer[name]) for name, cell in self.row.items())
        return code == self.code and all(fields)


def calls_for(predictor: Predictor, files: list[Path]) -> Iterator[Call]:
    """Yield each file's request, with the predictor's own answer."""
    empty = dict.fromkeys(prediction_columns(predictor.card))
    for number, (file, answer) in enumerate(zip(files, predictor.assess_all(files), strict=True)):
        part = f'Content-Disposition: form-data; name="file"; filename="{number}"'
        head, tail = f"--{BOUNDARY}\r\n{part}\r\n\r\n", f"\r\n--{BOUNDARY}--\r\n"
        code = 200 if answer.status in ("ok", "no_mass") else 422
        row = empty | {"image": str(number)} | answer.row()
        yield Call(head.encode() + file.read_bytes() + tail.encode(), code, row)


def batch_rate(predictor: Predictor, files: list[Path], seconds: float) -> float:
    """Return the images per second of `Predictor.assess_all`."""
    started = time.monotonic()
    turns = takewhile(lambda _: time.monotonic() < started + seconds, cycle(files))
    return sum(1 for _ in predictor.assess_all(turns)) / (time.monotonic() - started)


@contextmanager
def serving(model: Path) -> Iterator[int]:
    """Run the command, and yield its port."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        program = [sys.executable, "-m", "sonotrace", "serve", "--model", model, "--port", "0"]
        with log.open("w") as sink:
            server = subprocess.Popen([*program, "--store", folder], stderr=sink)
        try:
            while not (address := re.search(r"http://127.0.0.1:(\d+)/", log.read_text())):
                if server.poll() is not None:
                    sys.exit("sonotrace serve did not start.")
                time.sleep(0.1)
            yield int(address[1])
        finally:
            server.terminate()
            server.wait()
            print(log.read_text(), file=sys.stderr)


def megabytes(port: int) -> float:
    """Return the server's resident memory."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", "/metrics")
        text = connection.getresponse().read().decode()
    return float(re.findall(r"^process_resident_memory_bytes (\S+)", text, re.M)[0]) / 1e6


def client(port: int, calls: list[Call], deadline: float) -> list[tuple[str, float]]:
    """Call with no pause and no retry, and return each outcome and its seconds."""
    outcomes, kind = [], {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        for call in takewhile(lambda _: time.monotonic() < deadline, cycle(calls)):
            started = time.monotonic()
            try:
                connection.request("POST", "/v1/predict", call.form, kind)
                response = connection.getresponse()
                code, body = response.status, response.read()
                outcome = f"HTTP {code}"
                if code in (200, 422):
                    outcome = "right" if call.is_met_by(code, json.loads(body)) else "wrong"
            except (OSError, HTTPException, ValueError) as error:
                outcome = type(error).__name__
                connection.close()
            outcomes.append((outcome, time.monotonic() - started))
    return outcomes


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("images", type=Path, help=f"up to {MOST_FILES} of them are used")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    given = parser.parse_args()
    files, predictor = find_scans([given.images]), Predictor(given.model)
    if not files or not given.images.exists():
        parser.error(f"there is no image in {given.images}")
    files = [files[at] for at in np.random.default_rng(0).permutation(len(files))[:MOST_FILES]]
    calls = list(calls_for(predictor, files))

    before = batch_rate(predictor, files, given.seconds / 2)
    with serving(given.model) as port, ThreadPoolExecutor(given.clients) as pool:
        memory, started = [megabytes(port)], time.monotonic()
        places = (number * len(calls) // given.clients for number in range(given.clients))
        deadline = started + given.seconds
        running = [pool.submit(client, port, calls[at:] + calls[:at], deadline) for at in places]
        for step in range(1, 61):
            time.sleep(max(0, started + step * given.seconds / 60 - time.monotonic()))
            memory.append(megabytes(port))
        results = [result for one in running for result in one.result()]
        seconds = time.monotonic() - started
    after = batch_rate(predictor, files, given.seconds / 2)

    outcomes = Counter(outcome for outcome, _ in results)
    right, wrong = outcomes.pop("right", 0), outcomes.pop("wrong", 0)
    share = right / seconds / ((before + after) / 2)
    # The first quarter is left out: buffers and threads are made on first use.
    growth = np.median(memory[46:]) / np.median(memory[16:31]) - 1
    middle, slow = np.percentile([took for _, took in results], [50, 95])
    errors = ", ".join(f"{number} {name}" for name, number in outcomes.items())
    rows = {
        "Right answers": (f"{right:,}", right > 0),
        "Wrong answers": (wrong, not wrong),
        "Other errors": (errors or 0, not errors),
        "Batch images per second, before and after": (f"{before:.1f}, {after:.1f}", True),
        "Service images per second": (f"{right / seconds:.1f}", True),
        "Share of batch": (f"{share:.0%}", share >= LEAST_SHARE),
        "Seconds to answer, median and 95th percentile": (f"{middle:.2f}, {slow:.2f}", True),
        "Server MB, idle and at each sixth": (", ".join(f"{mb:.0f}" for mb in memory[::10]), True),
        "Server MB at most": (f"{max(memory):.0f}", True),
        "Growth from the second quarter to the last": (f"{growth:+.1%}", growth <= MOST_GROWTH),
    }
    print(f"| {given.clients} clients, {given.seconds:g} s, {len(files)} files | |\n|---|---|")
    for name, (value, _) in rows.items():
        print(f"| {name} | {value} |")
    if missed := [name for name, (_, met) in rows.items() if not met]:
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
