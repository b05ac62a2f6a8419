"""Whose scan a file is."""

from dataclasses import dataclass
from pathlib import Path

from sonotrace.imaging.files import is_dicom, opened
from sonotrace.imaging.scan import UnreadableError


@dataclass(frozen=True)
class Tags:
    """What a DICOM header says about whose scan this is. It never holds a name or birth date.

    Attributes:
        patient: The patient's id.
        accession: The accession number.
        side: "left", "right" or "both". None if the tags name none, or disagree.
        site: The institution.
        scanner: The maker and model.
        modality: Such as "US" or "SR". Our own reports and captures are neither.
        study: The study's UID, which an examination's images and reports share.
    """

    patient: str | None = None
    accession: str | None = None
    side: str | None = None
    site: str | None = None
    scanner: str | None = None
    modality: str | None = None
    study: str | None = None


def read_tags(path: Path) -> Tags | None:
    """Read a DICOM file's header, without its pixels. Any other or unreadable file has no tags."""
    try:
        with opened(path) as file:
            if not is_dicom(file):
                return None
            from sonotrace.imaging.dicom.header import laterality, read_header, text
            from sonotrace.imaging.dicom.scope import is_own_result

            header = read_header(file)
            scanner = f"{text(header, 'Manufacturer')} {text(header, 'ManufacturerModelName')}"
            modality = text(header, "Modality").upper() or None
            return Tags(
                patient=text(header, "PatientID") or None,
                accession=text(header, "AccessionNumber") or None,
                side=laterality(header),
                site=text(header, "InstitutionName") or None,
                scanner=scanner.strip() or None,
                modality="sonotrace result" if is_own_result(header) else modality,
                study=text(header, "StudyInstanceUID") or None,
            )
    except UnreadableError:
        return None
