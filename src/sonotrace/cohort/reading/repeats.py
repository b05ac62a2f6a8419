"""One case for each file, however often it was listed."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sonotrace.cohort.case import Case, Cohort, Finding
from sonotrace.progress import count

_MOST_ORIGINS = 6


def real(image: Path) -> Path:
    """Return the same path for every link to a file."""
    return Path(os.path.realpath(image))


def without_repeats(cases: Iterable[Case]) -> Cohort:
    """Count each file once, and leave out one that is given two labels."""
    by_file: dict[Path, list[Case]] = defaultdict(list)
    for case in cases:
        by_file[real(case.image)].append(case)
    kept, findings, repeated = [], [], []
    for same in by_file.values():
        if len({case.label for case in same}) > 1:
            message = f"{_origins(same)}: left out, as one file has different labels. Keep one."
            findings.append(Finding("label_conflict", message, (same[0].image,)))
            continue
        kept.append(_merged(same) if same[1:] else same[0])
        repeated += same[1:2]
        if len({case.patient for case in same if case.dataset == same[0].dataset} - {None}) > 1:
            message = f"{_origins(same)}: one file has different patients. The first is used."
            findings.append(Finding("patient_conflict", message, (same[0].image,)))
    if repeated:
        message = f"{count(len(repeated), 'image')} listed again, and counted once: "
        images = tuple(case.image for case in repeated)
        findings.append(Finding("repeated_image", f"{message}{_origins(repeated)}.", images))
    return Cohort(tuple(kept), tuple(findings))


def _merged(same: Sequence[Case]) -> Case:
    """Keep the listing that knows the patient, and nothing that another one contradicts."""
    first = next((case for case in same if case.patient), same[0])
    said = dict.fromkeys(item for case in same for item in case.descriptors.items())
    descriptors = {name: one for name, one in said if all(o == one for n, o in said if n == name)}
    masks = {real(mask): mask for case in same for mask in case.masks}
    categories = {case.birads for case in same if case.birads}
    return replace(
        first,
        masks=tuple(masks.values()),
        descriptors=descriptors,
        birads=categories.pop() if len(categories) == 1 else None,
    )


def _origins(cases: Sequence[Case]) -> str:
    listed = "; ".join(case.origin for case in cases[:_MOST_ORIGINS])
    return f"{listed}; and others" if cases[_MOST_ORIGINS:] else listed
