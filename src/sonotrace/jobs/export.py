"""`sonotrace export`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageOps

from sonotrace.cohort.phantoms import draw_phantom, draw_traits
from sonotrace.cohort.reading.layouts import find_scans
from sonotrace.errors import SonotraceError
from sonotrace.inference.card import MODEL_FILES, model_folder
from sonotrace.inference.portable.comparison import Agreement, Reference, first_frame
from sonotrace.inference.portable.graph import portable_model
from sonotrace.jobs.paths import AnyPath, Paths, as_output, as_paths
from sonotrace.progress import count, log, track
from sonotrace.storage import claim_file, staged_file

_SIZES = ((240, 208), (330, 400), (560, 470), (900, 620))


def export(
    model: AnyPath | None = None,
    out: AnyPath = "model.onnx",
    *,
    check_on: Paths = (),
    overwrite: bool = False,
) -> Agreement:
    """Write a model as one ONNX file, if the file answers as the model does.

    Args:
        model: A model folder. None is the ready-made model.
        out: The file to write.
        check_on: Images, or folders of them, to compare the two on, besides phantoms.
        overwrite: Whether a file at `out` may be replaced.
    """
    folder, out = model_folder(model), as_output(out)
    if out.resolve() in {(folder / name).resolve() for name in MODEL_FILES}:
        raise SonotraceError(f"{out} is part of the model itself. Choose another --out.")
    claim_file(out, overwrite=overwrite)
    own = find_scans(as_paths(check_on))
    if check_on and not own:
        raise SonotraceError("There is no image to check on. Check the path given to --check-on.")
    for image in own:  # Now, because building the file is slow.
        first_frame(image)
    reference = Reference(folder)
    card = reference.card
    with staged_file(out) as stage, TemporaryDirectory() as scratch:
        stage.write_bytes(portable_model(folder, card).SerializeToString())
        images = [*_phantoms(Path(scratch)), *own]
        agreement = reference.compare(stage, track(images, "Comparing", len(images)))
    for note in card.training.notes:
        log.warning("%s", note)
    log.info(
        "Wrote %s, %.1f MB. It agrees with the model on %s, of which %d got an answer. "
        "The largest difference in probability is %.6f. %s",
        out,
        out.stat().st_size / 1e6,
        count(agreement.images, "image"),
        agreement.answered,
        agreement.largest_gap,
        card.notice,
    )
    return agreement


def _phantoms(folder: Path) -> Iterator[Path]:
    """Write phantoms of several sizes, alone and in a black surround, and a blank frame."""
    random = np.random.default_rng(0)
    pictures = [Image.new("L", _SIZES[0])]
    for number, size in enumerate(3 * _SIZES):
        pixels, _ = draw_phantom(draw_traits(number % 2 == 0, random), random)
        border = (70, 40, 110, 25) if number % 3 == 0 else 0
        pictures.append(ImageOps.expand(Image.fromarray(pixels).resize(size), border))
    for number, picture in enumerate(pictures):
        picture.save(file := folder / f"phantom-{number}.bmp")
        yield file
