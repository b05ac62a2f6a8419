"""The columns that a table may have, and the headings that people give them."""

import re
from collections.abc import Collection, Sequence

from sonotrace.lexicon import CONCEPTS

# After the bar come headings that are read only when no other fits.
_HEADINGS = {
    "image": "images, img, file, filename, filepath, image file, image filename, image name, "
    "image path, img name, img path, dicom file, dicom path | path, image id, scan",
    "label": "labels, class, classification, pathology, diagnosis, final diagnosis, histology, "
    "histopathology, pathology result, biopsy result, ground truth, malignant, malignancy, "
    "is malignant, benign/malignant, b code, b category | result, outcome, target, cancer",
    "patient": "patient id, patient no, patient number, pat id, pid, mrn, subject, subject id, "
    "medical record number, hospital number, participant, participant id | case, case id",
    "accession": "accession number, accession no, accession nr, accession id, acc no",
    "side": "laterality, breast side, image laterality, l/r | breast",
    "site": "hospital, institution, centre, center",
    "scanner": "device, machine | manufacturer, vendor",
    "fold": "kfold, cv fold",
    "group": "",
    "dataset": "",
    "mask": "masks, mask file, mask filename, mask name, mask path, mask tumor filename, "
    "segmentation, outline",
    "box": "bbox, bounding box",
    "birads": "birads category, birads score, birads assessment",
    "report": "reports, report text, report file, report path, radiology report, "
    "ultrasound report, us report | findings",
    "shape": "mass shape, lesion shape",
    "orientation": "mass orientation, lesion orientation",
    "margin": "margins, mass margin, lesion margin",
    "echo_pattern": "echogenicity, echo, internal echo pattern",
    "posterior_features": "posterior, posterior feature, posterior acoustic features",
    "calcifications": "calcification",
    "halo": "echogenic halo, echogenic rind",
}
COLUMNS = tuple(_HEADINGS)

_LOOKALIKES = {
    "patient": r"patient(?!age|sex)|subject|mrn",
    "birads": r"birads",
    "mask": r"mask",
    "fold": r"fold(?!er)",
    "report": r"report(?!date|ed|er)",
    "shape": r"shape",
    "orientation": r"orient|parallel",
    "margin": r"margin|border|circumscr|spicul",
    "echo_pattern": r"echo(?!genichalo|genicrind)",
    "posterior_features": r"posterior|shadow|enhancement",
    "calcifications": r"calcif",
    "halo": r"halo|rind",
}

_SPLIT = r"^(train(ing)?|val(id|idation)?|dev|test(ing)?)$"
# Headings that also mean something else: how the cells then read, and what they are.
_OTHER_MEANINGS = {
    "dataset": (_SPLIT, "a split"),
    "group": (f"{_SPLIT}|^(benign|malignant|normal|cases?|controls?)$", "a split or a diagnosis"),
    "site": (r"^[lr]$|\b(left|right|quadrant|o.clock|[ul][oi]q)\b", "a place in the breast"),
    "report": (r"\b(sections show|specimen|microscop\w+|macroscop\w+)\b", "a pathology report"),
}


def plain(heading: str) -> str:
    """Reduce a heading to its letters and digits, so that "Patient ID" is "patient_id"."""
    return re.sub(r"[\W_]", "", heading.casefold())


_TIERS = {
    column: [
        {plain(heading) for heading in tier.split(",")} - {""}
        for tier in (column, *headings.split("|"))
    ]
    for column, headings in _HEADINGS.items()
}


def places(column: str, headings: Sequence[str]) -> list[int]:
    """Return the places of the plain headings that fit a column best."""
    fits = ([at for at, name in enumerate(headings) if name in tier] for tier in _TIERS[column])
    return next(filter(None, fits), [])


def lookalike(heading: str, columns: Collection[str]) -> str | None:
    """Return the one of `columns` that an unread heading may have been meant as."""
    like = (name for name in columns if re.search(_LOOKALIKES.get(name, "$^"), plain(heading)))
    return next(like, None) if plain(heading) else None


def other_meaning(column: str, cells: Collection[str]) -> str | None:
    """Say what a column holds instead, if most of its distinct cells are not what it is for."""
    if column not in _OTHER_MEANINGS:
        return None
    pattern, meaning = _OTHER_MEANINGS[column]
    fitting = sum(re.search(pattern, cell, re.IGNORECASE) is not None for cell in cells)
    return meaning if fitting > len(cells) / 2 else None


COHORT_COLUMNS = (
    *("image", "label", "patient", "group", "dataset", "site", "scanner", "fold"),
    *("mask", "box", "birads", *CONCEPTS),
)
"""What cohort.csv holds."""
