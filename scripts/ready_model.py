"""Train the ready-made model with the default recipe, and put it in the package.

If it is interrupted, run it again. The model card, README.md, is left as it is.
"""

import argparse
import logging
import shutil
from pathlib import Path

from platformdirs import user_cache_path

import sonotrace
from sonotrace.cohort.reading.layouts import breast, bus_bra, layout_of
from sonotrace.errors import SonotraceError
from sonotrace.inference.card import MODEL_FILES, READY
from sonotrace.inference.seen import patient_list_path, staged_model
from sonotrace.jobs.train import Trained
from sonotrace.lexicon import CONCEPTS
from sonotrace.progress import count, log

MOST_BYTES = 50_000_000


def install(trained: Trained, home: Path) -> None:
    """Copy a model and the list of its patients, who are public, if it is fit to be shipped."""
    size = sum((trained.folder / name).stat().st_size for name in MODEL_FILES)
    lacking = CONCEPTS.keys() - {concept.name for concept in trained.card.concepts}
    faults = [f"lacks {name}" for name in sorted(lacking)]
    if trained.unreadable:
        faults.append(f"had to do without {count(len(trained.unreadable), 'file')}")
    if size > MOST_BYTES:
        faults.append(f"takes {size:,} bytes, over the limit of {MOST_BYTES:,}")
    if faults:
        raise SonotraceError(f"{trained.folder} was not installed: it {', '.join(faults)}.")
    with staged_model(home, overwrite=True) as (folder, patients):
        shutil.copyfile(patient_list_path(trained.folder), patients)
        for name in MODEL_FILES:
            shutil.copyfile(trained.folder / name, folder / name)
    log.info(
        "Put model %s, %.1f MB, in %s. Update its README.md.", trained.card.id, size / 1e6, home
    )


def main() -> None:
    """Train and install."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bus_bra", type=Path, help="BUS-BRA's folder, as published")
    parser.add_argument("breast", type=Path, help="BrEaST's folder, as published")
    parser.add_argument(
        "--work",
        type=Path,
        default=user_cache_path("sonotrace", appauthor=False) / "ready",
        help="the model folder to train in, which is replaced (default: %(default)s)",
    )
    given = parser.parse_args()
    data = {given.bus_bra: bus_bra.LAYOUT, given.breast: breast.LAYOUT}
    if [layout_of(given.bus_bra), layout_of(given.breast)] != list(data.values()):
        parser.error("give the folders of BUS-BRA and BrEaST, in that order")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        install(sonotrace.train(list(data), given.work, overwrite=True), READY)
    except SonotraceError as error:
        parser.exit(2, f"Error: {error}\n")


if __name__ == "__main__":
    main()
