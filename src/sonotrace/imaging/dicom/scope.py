"""Whether the tags say that a file is something other than breast ultrasound."""

import re

from pydicom import Dataset, uid

from sonotrace.imaging.dicom.header import text
from sonotrace.imaging.scan import UnsupportedError

MAKER = "sonotrace"

_REMEDY = "give a B-mode ultrasound image of the breast"
# Screen captures carry these in place of the scanner's modality.
_UNSPECIFIC_MODALITIES = {"", "OT", "SC"}
_IMAGE_CLASSES = ("Ultrasound", "Enhanced US", "Secondary Capture")
_BREAST = re.compile(r"BREAST|MAMM|NIPPLE|BRUST|\b(MAMAS?|SEINS?)\b")
_UNSPECIFIC_PART = re.compile(r"|SMALL ?PARTS?|SUPERFICIAL|UNKNOWN|UNSPECIFIED|OTHER|NONE|N ?A")
# With the terms for the third value of Image Type, from DICOM PS3.3 C.8.5.6.1.1.
_OTHER_ORGAN = re.compile(
    r"\b(ABDOMEN|ABDOMINAL|AORTA|BLADDER|CARDIAC|CARDIOLOGY|CAROTID|ECHOCARDIOGRA(?:M|PHY)"
    r"|ENDOCAVITARY|ENDORECTAL|ENDOVAGINAL|EPICARDIAL|FETAL|GALLBLADDER|GYNA?ECOLOGY|HEART"
    r"|INTRACARDIAC|INTRAVASCULAR|KIDNEY|LIVER|MUSCULOSKELETAL|NECK|NEONATAL HEAD|OBSTETRIC(?:AL)?"
    r"|OPHTHALMIC|OVARY|PELVIC|PELVIS|PROSTATE|RENAL|RETROPERITONEAL|SCROTAL|SCROTUM|TEE|TESTIS"
    r"|THYROID|TRANSCRANIAL|TTE|UTERUS|VASCULAR)\b"
)


def check_scope(header: Dataset) -> None:
    """Refuse another modality or organ. Messages quote known terms only, never free text."""
    if is_own_result(header):
        raise UnsupportedError("the file is one of sonotrace's results; give the original image")
    modality = text(header, "Modality").upper()
    if modality != "US" and modality not in _UNSPECIFIC_MODALITIES:
        name = modality if re.fullmatch("[A-Z]{2}|SEG|DOC", modality) else "of another kind"
        raise UnsupportedError(f"the DICOM modality is {name}, not ultrasound; {_REMEDY}")
    kind = uid.UID(text(header, "SOPClassUID") or text(header.file_meta, "MediaStorageSOPClassUID"))
    if kind.type == "SOP Class" and not any(word in kind.name for word in _IMAGE_CLASSES):
        raise UnsupportedError(f"the file is {kind.name}, not an ultrasound image; {_REMEDY}")
    if organ := _other_organ(header):
        raise UnsupportedError(
            f"the file is tagged as {organ}, not breast; {_REMEDY}, or correct the tags"
        )


def is_own_result(header: Dataset) -> bool:
    """Tell a report or capture that sonotrace wrote, by two tags in case an archive blanks one."""
    return any(MAKER in text(header, tag).lower().split() for tag in ("Manufacturer", "ImageType"))


def _other_organ(header: Dataset) -> str | None:
    """The most specific tag that names an organ decides."""
    coded = [_words(item, "CodeMeaning") for item in header.get("AnatomicRegionSequence") or []]
    part = " ".join(
        words
        for words in (_words(header, "BodyPartExamined"), *coded)
        if not _UNSPECIFIC_PART.fullmatch(words)
    )
    keywords = "SeriesDescription", "ProtocolName", "ImageType", "StudyDescription"
    for words in (part, *(_words(header, keyword) for keyword in keywords)):
        if _BREAST.search(words):
            # Scheduling systems often file a breast examination under the chest or axilla.
            filed_nearby = words == part or re.fullmatch("|CHEST|THORAX|AXILLA", part)
            return None if filed_nearby else "another body part"
        if organ := _OTHER_ORGAN.search(words):
            return organ[1].lower()
    return "another body part" if part else None


def _words(header: Dataset, keyword: str) -> str:
    return re.sub("[^A-Z]+", " ", text(header, keyword).upper()).strip()
