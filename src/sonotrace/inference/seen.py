"""The record of what a model learned or was calibrated from, so that it is never scored on it.

Fingerprints of the images travel inside the model folder. The list of patients is kept beside
it, because a model folder gets shared.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from sonotrace.cohort.case import Case
from sonotrace.cohort.copies import FINGERPRINT_VERSION, Fingerprint, has_copy
from sonotrace.cohort.loading import LoadedCohort
from sonotrace.cohort.reading.layouts import PUBLIC_NAMES
from sonotrace.errors import SonotraceError
from sonotrace.inference.card import CARD, FINGERPRINTS, MODEL_FILES, ModelCard
from sonotrace.progress import count, log
from sonotrace.records import Frozen, read_record
from sonotrace.storage import claim_file, claim_folder, staged_file, staged_folder

_KEY = f"version_{FINGERPRINT_VERSION}"


class PatientList(Frozen):
    """Digests of patient ids, under the digest of their data set.

    It is not `complete` if the model came from one whose own list was missing. The digests are
    salted with the id of the first model in that line.
    """

    format: int = 1
    notice: str = "Derived from patient ids. Keep this with the patient data; do not share it."
    model: str
    salt: str | None = None
    complete: bool = True
    datasets: dict[str, list[str]]


def patient_list_path(model: Path) -> Path:
    """Return where the list of a model folder's patients lies."""
    model = model.resolve()
    return model.with_name(f"{model.name}.patients.json")


def claim_model(out: Path, *, overwrite: bool) -> None:
    """Refuse, before any work is done, a place where a model and its list must not be written."""
    if not out.resolve().name or any((up / CARD).exists() for up in out.resolve().parents):
        raise SonotraceError(
            f"{out} leaves no place outside a model folder for the list of patients. "
            "Choose another --out."
        )
    claim_folder(out, MODEL_FILES, overwrite=overwrite)
    claim_file(patient_list_path(out), overwrite=overwrite)


@contextmanager
def staged_model(out: Path, *, overwrite: bool) -> Iterator[tuple[Path, Path]]:
    """Yield the folder and the list of patients to write, which then take their places."""
    with (
        staged_file(patient_list_path(out)) as patients,
        staged_folder(out, MODEL_FILES, overwrite=overwrite) as folder,
    ):
        yield folder, patients


def write_fingerprints(folder: Path, fingerprints: Sequence[Fingerprint]) -> None:
    """Store fingerprints, sorted so that their order tells nothing."""
    ordered = sorted(fingerprints, key=np.ndarray.tobytes)
    (folder / FINGERPRINTS).write_bytes(save({_KEY: np.stack(ordered)}))


def write_patient_list(
    path: Path, card: ModelCard, cases: Iterable[Case], earlier: PatientList | None = None
) -> None:
    """Store which patients a model has seen: these, and those of the model that it came from."""
    record = earlier or PatientList(model=card.id, datasets={})
    datasets = {dataset: set(patients) for dataset, patients in record.datasets.items()}
    for case in cases:
        datasets.setdefault(_digest(record, case.dataset), set()).update(_ids(record, case))
    listed = {dataset: sorted(patients) for dataset, patients in datasets.items()}
    changes = {"model": card.id, "salt": record.salt or record.model, "datasets": listed}
    path.write_text(record.model_copy(update=changes).model_dump_json(indent=2))


def extend_seen(
    model: Path,
    card: ModelCard,
    cases: Iterable[Case],
    fingerprints: Sequence[Fingerprint],
    folder: Path,
    patient_list: Path,
) -> None:
    """Store in `folder` and `patient_list` all that `model` has seen, and these cases too."""
    write_fingerprints(folder, [*read_fingerprints(model), *fingerprints])
    write_patient_list(patient_list, card, cases, read_patient_list(model, card))


def seen_cases(model: Path, card: ModelCard, cohort: LoadedCohort) -> tuple[set[Case], set[Case]]:
    """Return the cases whose image the model has seen, and those patients' other cases."""
    panes = [(case, pane) for case, own in cohort.fingerprints.items() for pane in own]
    matches = has_copy([pane for _, pane in panes], read_fingerprints(model))
    images = {case for (case, _), match in zip(panes, matches, strict=True) if match}
    groups = {case.group for case in images | _listed_cases(model, card, cohort.cases, images)}
    return images, {case for case in cohort.cases if case.group in groups} - images


def read_fingerprints(model: Path) -> list[Fingerprint]:
    """Return the fingerprints of the images that a model has seen."""
    try:
        return list(load_file(model / FINGERPRINTS)[_KEY])
    except (OSError, SafetensorError, KeyError) as error:
        raise SonotraceError(
            f"{model / FINGERPRINTS} is missing or damaged, so training images cannot be kept "
            "out of the score. Restore it, or train again."
        ) from error


def _listed_cases(
    model: Path, card: ModelCard, cases: Sequence[Case], seen_images: set[Case]
) -> set[Case]:
    record, path = read_patient_list(model, card), patient_list_path(model)
    if not record.complete:
        lacking = "the list from training" if path.exists() else path
        log.warning("Without %s, training patients are recognised only by their images.", lacking)
    listed = {key: set(patients) for key, patients in record.datasets.items()}
    namesakes = {
        (case, key)
        for case in cases
        for key, patients in listed.items()
        if not patients.isdisjoint(_ids(record, case))
    }
    # A data set that has moved is still known by a seen image under its old patient id.
    same = {(case.dataset, key) for case, key in namesakes if case in seen_images}
    same |= {(case.dataset, _digest(record, case.dataset)) for case in cases}
    found = {case for case, key in namesakes if (case.dataset, key) in same}
    public = {_digest(record, name) for name in PUBLIC_NAMES if name}
    doubtful = {c for c, key in namesakes if key not in public and c.dataset not in PUBLIC_NAMES}
    if others := doubtful - found:
        log.warning(
            "%s share a patient id with training data from another data set, and count as other "
            "patients. If they are the same people, give both tables one `dataset` column value.",
            count(len(others), "image"),
        )
    return found


def read_patient_list(model: Path, card: ModelCard) -> PatientList:
    """Return a model's list of patients, which is empty and not complete if it is lost."""
    path = patient_list_path(model)
    if not path.exists():
        return PatientList(model=card.id, complete=False, datasets={})
    listed = read_record(path, PatientList, "remove it")
    if listed.model != card.id:
        raise SonotraceError(f"{path} belongs to another model. Restore it, or remove it.")
    return listed


def _ids(record: PatientList, case: Case) -> list[str]:
    return [_digest(record, tie) for tie in case.ties]


def _digest(record: PatientList, text: str) -> str:
    return hashlib.sha256(f"{record.salt or record.model}:{text!a}".encode()).hexdigest()[:24]
