"""`findings.json`."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sonotrace.cohort.audit.duplicates import duplicate_findings, fold_findings
from sonotrace.cohort.audit.shortcuts import shortcut_findings
from sonotrace.cohort.case import Finding, Label
from sonotrace.cohort.loading import LoadedCohort, lost_files
from sonotrace.lexicon import CONCEPTS

TITLES = {
    "unreadable": "Unreadable files",
    "duplicate_across_labels": "Copies with different labels",
    "duplicate_across_folds": "Copies in different folds",
    "duplicate_across_patients": "Copies under different patients",
    "patient_across_folds": "Patients in several folds",
    "bad_mask": "Masks that do not fit",
    "unsupported": "Not B-mode breast ultrasound",
    "report_conflict": "Reports that disagree with a column",
    "empty_report": "Reports from which nothing was read",
    "duplicate": "Copies",
}
"""Headings for the kinds whose own name would not do, gravest first."""


@dataclass(frozen=True)
class Coverage:
    """How many images of a mass have a concept from a radiologist, and what was said."""

    given: int
    missing: int
    levels: dict[str, int]


@dataclass(frozen=True)
class Audit:
    """A cohort's size, its teachers and its faults."""

    images: int
    groups: int
    labels: dict[str, int]
    outlined: int
    concepts: dict[str, Coverage]
    findings: tuple[Finding, ...]
    format: int = 1

    @property
    def unreadable(self) -> tuple[Path, ...]:
        return lost_files(self.findings)


def audit(cohort: LoadedCohort) -> Audit:
    """Look for every kind of fault."""
    cases = cohort.cases
    findings = [*cohort.findings, *duplicate_findings(cohort)]
    findings += [*fold_findings(cases), *shortcut_findings(cases)]
    gravity = {kind: place for place, kind in enumerate(TITLES)} | {"duplicate": len(TITLES) + 1}
    findings.sort(key=lambda finding: (gravity.get(finding.kind, len(TITLES)), finding.kind))
    masses = [case for case in cases if case.label is not Label.NORMAL]
    concepts = {}
    for name, concept in CONCEPTS.items():
        said = Counter(concept.write(c.descriptors[name]) for c in masses if name in c.descriptors)
        concepts[name] = Coverage(
            said.total(), len(masses) - said.total(), dict(said.most_common())
        )
    lost = set(lost_files(cohort.findings))
    return Audit(
        images=len(cases),
        groups=len({case.group for case in cases}),
        labels={label.value: sum(case.label is label for case in cases) for label in Label},
        outlined=sum(bool(case.masks) and case.image not in lost for case in masses),
        concepts=concepts,
        findings=tuple(findings),
    )
