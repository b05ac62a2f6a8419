"""`sonotrace predict`."""

import sys
from collections import Counter
from collections.abc import Iterator
from io import TextIOWrapper

from sonotrace.cohort.reading.layouts import find_scans
from sonotrace.errors import SonotraceError
from sonotrace.inference.assessment import Status, prediction_columns
from sonotrace.inference.predictor import Predictor
from sonotrace.jobs.paths import AnyPath, Paths, as_output, as_paths
from sonotrace.progress import count, log, track
from sonotrace.storage import claim_file, staged_file, write_csv, write_rows


def predict(
    images: Paths,
    model: AnyPath | None = None,
    out: AnyPath | None = None,
    *,
    dicom_out: AnyPath | None = None,
    overwrite: bool = False,
) -> Counter[Status]:
    """Write a row for each image, and return how many got each status.

    For the assessments themselves, use `Predictor`.

    Args:
        images: Files, or folders to search.
        model: A model folder. None is the ready-made model.
        out: The CSV file to write. None writes to standard output.
        dicom_out: A folder for a structured report and a secondary capture of each DICOM image.
        overwrite: Whether a file at `out`, or the same result in `dicom_out`, may be replaced.
    """
    paths, table = as_paths(images), None if out is None else as_output(out)
    if table:
        claim_file(table, overwrite=overwrite)
    if not any(path.exists() for path in paths):
        raise SonotraceError(f"{', '.join(map(str, paths[:3]))} does not exist. Check the path.")
    files = find_scans(paths)
    if not files:
        raise SonotraceError(
            f"There is no image in {', '.join(map(str, paths))}. "
            "Give PNG, JPEG, BMP, TIFF or DICOM files, or folders of them."
        )
    predictor = Predictor(model)
    results = None
    if dicom_out is not None:
        from sonotrace.pacs.folder import ResultFolder

        results = ResultFolder(as_output(dicom_out), overwrite=overwrite)
    for note in predictor.card.training.notes:
        log.warning("%s", note)
    statuses: Counter[Status] = Counter()

    def rows() -> Iterator[dict[str, object]]:
        answers = results.assess_all(predictor, files) if results else predictor.assess_all(files)
        for file, answer in zip(files, track(answers, "Assessing", len(files)), strict=True):
            statuses[answer.status] += 1
            yield {"image": str(file), **answer.row()}

    columns = prediction_columns(predictor.card)
    if table:
        with staged_file(table) as stage:
            write_csv(stage, columns, rows())
    else:
        if isinstance(sys.stdout, TextIOWrapper):
            # A file's name may hold what the terminal's encoding does not.
            sys.stdout.reconfigure(errors="backslashreplace")
        write_rows(sys.stdout, columns, rows())
    tally = ", ".join(f"{statuses[status]} {status}" for status in Status if statuses[status])
    log.info("Assessed %s: %s. %s", count(len(files), "image"), tally, predictor.card.notice)
    return statuses
