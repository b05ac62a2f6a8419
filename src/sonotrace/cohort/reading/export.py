"""A folder's files, sorted into ultrasound images, structured reports and other modalities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sonotrace.cohort.case import Finding
from sonotrace.cohort.reading.identity import tags_of
from sonotrace.imaging import Tags
from sonotrace.progress import count, track

# Screen captures of ultrasound are often marked "other", and pictures have no modality.
_MAYBE_ULTRASOUND = {None, "US", "OT", "SC"}


@dataclass(frozen=True)
class Export:
    """The images and the DICOM SR files of a folder, each with its tags."""

    images: Mapping[Path, Tags]
    documents: Mapping[Path, Tags]
    findings: Sequence[Finding]


def survey(files: Sequence[Path]) -> Export:
    """Sort files by their headers."""
    tags = {file: tags_of(file) for file in track(files, "Reading headers", len(files))}
    images = {file: own for file, own in tags.items() if own.modality in _MAYBE_ULTRASOUND}
    documents = {file: own for file, own in tags.items() if own.modality == "SR"}
    others = tuple(file for file in files if file not in images and file not in documents)
    message = (
        f"{count(len(others), 'DICOM file')} left out, for being of another modality "
        f"({', '.join(sorted({str(tags[file].modality) for file in others}))})."
    )
    return Export(images, documents, [Finding("other_modality", message, others)] if others else [])
