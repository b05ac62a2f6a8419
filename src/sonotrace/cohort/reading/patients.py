"""Patients from DICOM tags where the data names none, and ids that could let a split leak."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sonotrace.cohort.case import Case, Finding
from sonotrace.cohort.reading.identity import tags_of
from sonotrace.imaging import Tags
from sonotrace.progress import count


def with_tags(case: Case) -> Case:
    """Give a case that names no patient the patient, site and scanner of its file's header."""
    if case.patient:
        return case
    tags = tags_of(case.image)
    site, scanner = case.site or tags.site, case.scanner or tags.scanner
    return replace(case, patient=tags.patient, site=site, scanner=scanner)


def identity_of(case: Case) -> Tags:
    """Return whom and which breast a case is about: by the data, or else by its file's header."""
    tags = tags_of(case.image)
    accession, side = case.accession or tags.accession, case.side or tags.side
    # Two data sets' patients with one id then count as two studies, and share no report.
    study = tags.study or case.dataset
    return replace(tags, patient=case.patient, accession=accession, side=side, study=study)


def doubtful_patients(cases: Sequence[Case]) -> list[Finding]:
    """Report ids that may be one patient's, and gaps in a data set that otherwise has ids."""
    alike: dict[tuple[str, str], dict[str, Case]] = defaultdict(dict)
    for case in cases:
        if case.patient:
            bare = case.patient.casefold().removesuffix(".0").lstrip("0")
            alike[case.dataset, bare].setdefault(case.patient, case)
    findings = [
        Finding(
            "similar_patients",
            f"{'; '.join(case.origin for case in firsts.values())}: the patient ids differ only in "
            "letter case or zeros, and count as different patients. If they are one, use one id.",
            tuple(case.image for case in firsts.values()),
        )
        for firsts in alike.values()
        if len(firsts) > 1
    ]
    named = {dataset for dataset, _ in alike}
    if gaps := [case for case in cases if not case.patient and case.dataset in named]:
        message = (
            f"{count(len(gaps), 'image')} without a patient id (the first is {gaps[0].origin}), "
            "each counted as a patient of its own. Fill in the id on every row."
        )
        findings.append(Finding("missing_patient", message, tuple(case.image for case in gaps)))
    return findings
