"""Time prediction from files, beside ResNet-50 at 224 pixels in the same runtime and format."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime
import timm
import torch

from sonotrace import Predictor
from sonotrace.cohort.reading.layouts import find_scans
from sonotrace.imaging import read_scans
from sonotrace.imaging.view import view, whole_window
from sonotrace.inference.runtime import session_options
from sonotrace.parallel import in_parallel
from sonotrace.training.loop import hardware

SIDE = 224
EPOCHS = 30
BATCH = 16
COMMAND, API, RESNET = "`sonotrace predict`, whole process", "`Predictor.assess_all`", "ResNet-50"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the median time of a job."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


def resnet() -> torch.nn.Module:
    """Return ResNet-50. Its weights do not affect its speed."""
    return timm.create_model("resnet50", num_classes=1, zero_init_last=False)


def resnet_training(images: int) -> float:
    """Extrapolate ResNet-50's seconds of training from steps on views that are already made.

    It gets sonotrace's device and number format, since emulated bf16 would handicap it.
    """
    device, bf16 = hardware()
    network = resnet().to(device, memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    views = torch.randn(BATCH, 3, SIDE, SIDE).to(device, memory_format=torch.channels_last)

    def step() -> None:
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            loss = network(views).float().square().mean()
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        loss.item()  # Waits for a GPU.

    return seconds(step, 15) * EPOCHS * images / BATCH


def resnet_predictor() -> Callable[[Path], object]:
    """Return ResNet-50 in ONNX Runtime, behind the same reader."""
    sample = torch.zeros(1, 3, SIDE, SIDE)
    program = torch.onnx.export(resnet().eval(), (sample,), input_names=["image"], verbose=False)
    session = onnxruntime.InferenceSession(
        program.model_proto.SerializeToString(), session_options()
    )

    def assess(file: Path) -> object:
        pixels = next(read_scans(file)).pixels
        whole = view(pixels, whole_window(pixels), SIDE).astype(np.float32)
        return session.run(None, {"image": np.tile(whole, (1, 3, 1, 1))})

    return assess


def time_prediction(model: Path, images: Path) -> dict[str, tuple[float, float]]:
    """Print and return each way's seconds for one image, and images per second over all."""
    files, predictor, baseline = find_scans([images]), Predictor(model), resnet_predictor()

    def command(some: list[Path]) -> None:
        arguments = ["predict", *(some if len(some) == 1 else [images]), "--model", model]
        subprocess.run(
            [sys.executable, "-m", "sonotrace", *arguments], capture_output=True, check=True
        )

    ways = {
        COMMAND: command,
        API: lambda some: list(predictor.assess_all(some)),
        RESNET: lambda some: list(in_parallel(baseline, some)),
    }
    print(f"\n| | Seconds for one image | Images per second, over {len(files):,} |\n|---|---|---|")
    times = {}
    for name, way in ways.items():
        one, many = seconds(lambda way=way: way(files[:1]), 5), seconds(lambda way=way: way(files))
        times[name] = one, len(files) / many
        print(f"| {name} | {one:.3f} | {len(files) / many:.1f} |")
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("images", type=Path)
    time_prediction(**vars(parser.parse_args()))
