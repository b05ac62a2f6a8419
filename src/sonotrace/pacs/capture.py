"""The secondary capture, for viewers that show no structured report."""

from typing import Any

from highdicom import sc, sr
from pydicom import Dataset, uid
from pydicom.sr.codedict import codes

from sonotrace.imaging.dicom.scope import MAKER
from sonotrace.imaging.frames import Pixels
from sonotrace.inference.assessment import Assessment
from sonotrace.pacs.overlay import draw_overlay
from sonotrace.pacs.source import Source
from sonotrace.pacs.wording import verdict


def secondary_capture(
    source: Source, answer: Assessment, frame: int, pixels: Pixels, **attributes: Any
) -> Dataset:
    """Show `answer` on the `pixels` of a frame, counted from 0. `attributes` are highdicom's."""
    capture = sc.SCImage(
        draw_overlay(pixels, answer),
        "RGB",
        "PATIENT",
        source.study,
        # highdicom insists on an orientation, which a hand-held probe does not have.
        patient_orientation=("L", "P"),
        transfer_syntax_uid=uid.ExplicitVRLittleEndian,
        **attributes,
    )
    capture.PatientOrientation = []
    capture.ImageType = ["DERIVED", "SECONDARY", MAKER.upper()]
    capture.ConversionType = "WSD"
    capture.BodyPartExamined = "BREAST"
    capture.Laterality = source.side[0].upper() if source.side else ""
    # Scanners write the patient's name into the frame.
    capture.BurnedInAnnotation = "YES"
    if source.lossy:
        capture.LossyImageCompression = "01"
    capture.ImageComments = verdict(answer)
    image = Dataset()
    image.ReferencedSOPClassUID, image.ReferencedSOPInstanceUID = source.sop_class, source.instance
    if source.frames > 1:
        image.ReferencedFrameNumber = frame + 1
    purpose = codes.DCM.SourceImageForImageProcessingOperation
    image.PurposeOfReferenceCodeSequence = [sr.CodedConcept.from_code(purpose)]
    capture.SourceImageSequence = [image]
    return capture
