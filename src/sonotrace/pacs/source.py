"""The image that a result is about: whose it is, and how to refer to it."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from pydicom import Dataset, dcmwrite

from sonotrace.imaging import UnreadableError, UnsupportedError
from sonotrace.imaging.dicom.header import laterality, read_header, text
from sonotrace.imaging.dicom.scope import check_scope
from sonotrace.imaging.files import is_dicom, opened

# Type 2: present in every result, and empty if the source has no value.
REQUIRED = (
    *("PatientName", "PatientID", "PatientBirthDate", "PatientSex", "ReferringPhysicianName"),
    *("StudyDate", "StudyTime", "StudyID", "AccessionNumber"),
)
_OPTIONAL = (
    *("SpecificCharacterSet", "StudyDescription", "IssuerOfPatientID"),
    *("IssuerOfPatientIDQualifiersSequence", "IssuerOfAccessionNumberSequence"),
)
_UIDS = ("StudyInstanceUID", "SeriesInstanceUID", "SOPClassUID", "SOPInstanceUID")


@dataclass(frozen=True)
class Source:
    """A DICOM image of the breast, as far as its tags tell.

    Attributes:
        path: The file.
        study: The study's UID.
        series: The series' UID.
        sop_class: The UID of its kind.
        instance: Its own UID.
        identity: The patient's and the study's attributes, in the source's own character set and
            uncorrected, because an archive matches on them.
        number: Its place in the series, from 1.
        frames: How many frames it has.
        side: "left" or "right", if the tags name one breast.
        lossy: Whether it has been through lossy compression.
    """

    path: Path
    study: str
    series: str
    sop_class: str
    instance: str
    identity: Dataset
    number: int
    frames: int
    side: str | None
    lossy: bool


def read_source(path: Path) -> Source:
    """Read a header.

    Raises:
        UnsupportedError: The file is not DICOM, is tagged as something else, or is a result.
        UnreadableError: The header is damaged, or lacks a UID that a result needs.
    """
    with opened(path) as file:
        if not is_dicom(file):
            raise UnsupportedError("the file is not DICOM, so it has no study for a result to join")
        header = read_header(file)
        check_scope(header)
        if missing := [keyword for keyword in _UIDS if not text(header, keyword)]:
            raise UnreadableError(
                f"the file has no {missing[0]} for a result to refer to; export it with its UIDs"
            )
        study, series, sop_class, instance = (text(header, keyword) for keyword in _UIDS)
        identity = Dataset()
        for keyword in (*REQUIRED, *_OPTIONAL):
            if text(header, keyword):
                identity.add(header[keyword])
        # A value too damaged to be written must fail here, where that is put into plain words.
        dcmwrite(BytesIO(), identity, implicit_vr=False, little_endian=True)
        side = laterality(header)
        return Source(
            *(path, study, series, sop_class, instance, identity),
            number=_positive(header, "InstanceNumber"),
            frames=_positive(header, "NumberOfFrames"),
            side=None if side == "both" else side,
            lossy=text(header, "LossyImageCompression") == "01",
        )


def _positive(header: Dataset, keyword: str) -> int:
    value = header.get(keyword)
    return int(value) if isinstance(value, int) and 0 < value < 2**31 else 1
