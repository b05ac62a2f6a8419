"""From an image and its assessment to the DICOM files that join its study."""

import hashlib
import logging
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any

from highdicom import sr
from highdicom.coding_schemes import CodingSchemeIdentificationItem
from pydicom import Dataset, dcmwrite, uid

from sonotrace.imaging import UnreadableError
from sonotrace.imaging.dicom.header import text
from sonotrace.imaging.dicom.scope import MAKER
from sonotrace.inference.assessment import Assessment, Status
from sonotrace.inference.still import read_still
from sonotrace.lexicon.codes import PRIVATE_SCHEME
from sonotrace.pacs.capture import secondary_capture
from sonotrace.pacs.report import measurement_report
from sonotrace.pacs.source import REQUIRED, Source
from sonotrace.pacs.uids import derived_uid
from sonotrace.pacs.wording import VERSION

_SERIES = {"SR": (9001, "report"), "SC": (9002, "overlay")}

# highdicom logs a line, with the source's UID, for each module that it copies.
logging.getLogger("highdicom").setLevel(logging.WARNING)


@dataclass(frozen=True)
class Result:
    """A DICOM file. Its name is its kind and its UID, and holds nothing from the source."""

    name: str
    content: bytes


def make_results(source: Source, answer: Assessment) -> list[Result]:
    """Return the report and, unless the image is unsupported, the capture.

    The UIDs follow from the model, the source's ids and the pixels shown. So a copy in another
    lossless encoding gets the same ones, and other pixels under the same UID get others.

    Raises:
        UnreadableError: The image could not be decoded.
    """
    if answer.status is Status.UNREADABLE:
        raise UnreadableError(answer.note)
    if answer.status is Status.UNSUPPORTED:
        return [_file("SR", _report(source, answer, answer.note), source)]
    frame = source.frames // 2 if answer.frame is None else answer.frame
    still = read_still(source.path, frame)
    if answer.status is Status.OK and answer.box is None and len(still.panes()) > 1:
        # With no outline, only words can say which pane is meant.
        answer = replace(answer, note=f"pane {answer.pane + 1} from the left; {answer.note}")
    seen = f"{answer.status} {frame} {hashlib.sha256(still.pixels.tobytes()).hexdigest()}"
    attributes = _attributes("SC", source, answer, seen)
    capture = secondary_capture(source, answer, frame, still.pixels, **attributes)
    return [_file("SR", _report(source, answer, seen), source), _file("SC", capture, source)]


def _attributes(kind: str, source: Source, answer: Assessment, seen: str) -> dict[str, Any]:
    card, (number, title) = answer.card, _SERIES[kind]
    model = VERSION, card.id, card.calibration.slope, card.calibration.intercept, card.threshold
    patient = text(source.identity, "PatientID")
    series = derived_uid(kind, *model, patient, source.study, source.series, source.side)
    return {
        "series_instance_uid": series,
        "series_number": number,
        "series_description": f"{MAKER} {title} (unverified, for research)",
        "sop_instance_uid": derived_uid(str(series), source.instance, seen),
        "instance_number": source.number,
        "manufacturer": MAKER,
        "manufacturer_model_name": MAKER,
        "software_versions": VERSION,
        "content_qualification": "RESEARCH",
    }


def _report(source: Source, answer: Assessment, seen: str) -> Dataset:
    # highdicom refuses the retired classes, odd dates and missing attributes of real files, so it
    # is given a stand-in, and the source's own values are put in afterwards.
    image = Dataset()
    for keyword in REQUIRED:
        setattr(image, keyword, "")
    image.StudyInstanceUID, image.SeriesInstanceUID = source.study, source.series
    image.SOPClassUID, image.SOPInstanceUID = uid.UltrasoundMultiFrameImageStorage, source.instance
    attributes = _attributes("SR", source, answer, seen)
    tracking_uid = derived_uid(str(attributes["sop_instance_uid"]))
    report = sr.ComprehensiveSR(
        [image],
        measurement_report(answer, image, source.side, tracking_uid)[0],
        is_complete=True,
        coding_schemes=[CodingSchemeIdentificationItem(PRIVATE_SCHEME, f"{MAKER}'s own terms")],
        **attributes,
    )
    for element in report.iterall():
        if element.keyword == "ReferencedSOPClassUID":
            element.value = source.sop_class
    return report


def _file(kind: str, result: Dataset, source: Source) -> Result:
    result.update(source.identity)
    content = BytesIO()
    dcmwrite(content, result, enforce_file_format=True)
    return Result(f"{kind}.{result.SOPInstanceUID}.dcm", content.getvalue())
