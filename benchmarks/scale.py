"""Time `check`, `train` and `predict` on a cohort and on ten times as much, and note their memory.

The larger cohort is the hard case: ten slightly different crops of every image, under different
patient ids, so that all must be recognised as copies. Training runs for one epoch.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PIL import Image

from sonotrace.cohort.case import Case, Cohort
from sonotrace.cohort.reading.reader import read_cohort
from sonotrace.cohort.reading.table import write_cohort
from sonotrace.parallel import in_parallel


def write_multiple(cases: tuple[Case, ...], times: int, folder: Path) -> Path:
    """Write `times` crops of each case, and return their table."""
    for name in ("images", "masks"):
        (folder / name).mkdir(parents=True)

    def cropped(source: Path, turn: int, target: Path) -> Path:
        with Image.open(source) as image:
            image.crop((turn, 0, *image.size)).save(target, compress_level=1)
        return target

    def copy(number: int) -> Case:
        turn, case = number // len(cases), cases[number % len(cases)]
        return replace(
            case,
            image=cropped(case.image, turn, folder / f"images/{number}.png"),
            masks=tuple(cropped(m, turn, folder / f"masks/{number}.png") for m in case.masks[:1]),
            patient=case.patient and f"{case.patient}-{turn}",
        )

    copies = tuple(in_parallel(copy, range(times * len(cases))))
    write_cohort(Cohort(copies), folder / "cohort.csv", home=folder)
    return folder / "cohort.csv"


def measure(*arguments: object) -> tuple[float, float]:
    """Run a command as a process of its own, and return its seconds and peak gigabytes."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "sonotrace", *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"sonotrace {arguments[0]} failed.")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--recipe", default="default")
    given = parser.parse_args()
    cases = read_cohort([given.data]).cases
    print("| Command | Images | Seconds | Peak GB |\n|---|---|---|---|")
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            table, model = write_multiple(cases, times, folder / "data"), folder / "model"
            for command in (
                ("check", table, "--out", folder / "checked"),
                ("train", table, "--out", model, "--epochs", 1, "--recipe", given.recipe),
                ("predict", table.parent / "images", "--model", model, "--out", folder / "out.csv"),
            ):
                seconds, memory = measure(*command)
                images = times * len(cases)
                print(f"| `{command[0]}` | {images:,} | {seconds:.1f} | {memory:.2f} |", flush=True)


if __name__ == "__main__":
    main()
