"""Copies of a scan, and patients, that stand where they should not."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scipy.cluster.hierarchy import DisjointSet

from sonotrace.cohort.case import Case, Finding
from sonotrace.cohort.loading import LoadedCohort


def duplicate_findings(cohort: LoadedCohort) -> Iterator[Finding]:
    """Yield one finding for each set of copies, named for the gravest way in which they differ."""
    order = {case: place for place, case in enumerate(cohort.cases)}
    copies = DisjointSet(case for pair in cohort.copies for case in pair)
    for pair in cohort.copies:
        copies.merge(*pair)
    for subset in copies.subsets():
        cases = sorted(subset, key=order.__getitem__)
        differences = {
            "labels": {case.label for case in cases},
            "folds": {case.fold for case in cases} - {None},
            "patients": {(case.dataset, case.patient) for case in cases if case.patient},
        }
        across = [name for name, values in differences.items() if len(values) > 1]
        kind = f"duplicate_across_{across[0]}" if across else "duplicate"
        under = f", under different {' and '.join(across)}" if across else ""
        remedy = "Correct the data" if across else "Nothing need be done"
        yield Finding(
            kind,
            f"{_names(cases)} show the same scan{under}. {remedy}; splits keep them together.",
            tuple(case.image for case in cases),
        )


def fold_findings(cases: Sequence[Case]) -> Iterator[Finding]:
    """Yield a finding for each patient whom the data's own folds part."""
    patients: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for case in cases:
        if case.patient is not None and case.fold is not None:
            patients[case.dataset, case.patient].append(case)
    for own in patients.values():
        if len({case.fold for case in own}) > 1:
            yield Finding(
                "patient_across_folds",
                f"{_names(own)} are of one patient but in different folds. Give them one fold; "
                "until then, training for each of those folds leaves them all out.",
                tuple(case.image for case in own),
            )


def _names(cases: Sequence[Case]) -> str:
    return ", ".join(case.image.name for case in cases)
