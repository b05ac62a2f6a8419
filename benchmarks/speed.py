"""Time prediction from files, beside ResNet-50 at 224 pixels in the same runtime and format."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

from sonotrace import Predictor
from sonotrace.cohort.reading.reader import find_scans
from sonotrace.imaging import read_scans
from sonotrace.imaging.view import view, whole_window, working_copy
from sonotrace.inference.runtime import Runtime
from sonotrace.model.encoder import Encoder
from sonotrace.model.export import export_graph
from sonotrace.model.network import Network
from sonotrace.model.plain import Plain
from sonotrace.parallel import in_parallel

SIDE = 224


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the median time of a job."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


def resnet(folder: Path) -> Callable[[Path], object]:
    """Return ResNet-50 behind the same reader. Its weights do not affect its speed."""
    encoder = Encoder("resnet50", SIDE, {"zero_init_last": False}, weights=False)
    network = Network(encoder, Plain(encoder.width), locates=False)
    export_graph(network, folder / "resnet.onnx", "resnet", np.zeros((SIDE, SIDE), np.uint8))
    runtime = Runtime(folder / "resnet.onnx", "resnet")

    def assess(file: Path) -> object:
        pixels = working_copy(next(read_scans(file)).pixels)
        return runtime.look(view(pixels, whole_window(pixels), SIDE))

    return assess


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("images", type=Path)
    given = parser.parse_args()
    files, predictor = find_scans([given.images]), Predictor(given.model)
    with tempfile.TemporaryDirectory() as folder:
        baseline = resnet(Path(folder))

    def command(images: list[Path]) -> None:
        arguments = ["predict", *images, "--model", given.model]
        subprocess.run(
            [sys.executable, "-m", "sonotrace", *arguments], capture_output=True, check=True
        )

    ways = {
        "`sonotrace predict`, whole process": command,
        "`Predictor.assess_all`": lambda images: list(predictor.assess_all(images)),
        "ResNet-50": lambda images: list(in_parallel(baseline, images)),
    }
    print(f"| | Seconds for one image | Images per second, over {len(files)} |\n|---|---|---|")
    for name, way in ways.items():
        one, many = seconds(lambda way=way: way(files[:1]), 5), seconds(lambda way=way: way(files))
        print(f"| {name} | {one:.3f} | {len(files) / many:.1f} |")


if __name__ == "__main__":
    main()
