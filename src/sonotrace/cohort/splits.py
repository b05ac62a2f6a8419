"""Splits that keep a patient's images, and copies of an image, on one side."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from sonotrace.cohort.case import Case, Finding, Label
from sonotrace.cohort.reading.layouts import PUBLIC_NAMES
from sonotrace.errors import SonotraceError
from sonotrace.progress import count

FOLDS = 5
_LEAST_PATIENTS = 3
_CANCERS_TO_CALIBRATE = 10
_MOST_CALIBRATION_SHARE = 1 / 3


def with_groups(cases: Sequence[Case], copies: Iterable[tuple[int, int]]) -> tuple[Case, ...]:
    """Give one `group` to cases that are linked by a patient, a stated group or a copy."""
    linked = DisjointSet(range(len(cases)))
    first: dict[tuple[str, str], int] = {}
    for index, case in enumerate(cases):
        for tie in case.ties:
            linked.merge(index, first.setdefault((case.dataset, tie), index))
    for pair in copies:
        linked.merge(*pair)
    names: dict[int, str] = {}
    return tuple(
        replace(case, group=names.setdefault(linked[index], _group_name(case)))
        for index, case in enumerate(cases)
    )


def namesake_findings(cases: Sequence[Case]) -> list[Finding]:
    """Warn where two data sets use one patient id, as folders of one hospital would."""
    groups: dict[str, set[str | None]] = defaultdict(set)
    own = [
        (case.patient, case) for case in cases if case.patient and case.dataset not in PUBLIC_NAMES
    ]
    for patient, case in own:
        groups[patient].add(case.group)
    shared = tuple(case.image for patient, case in own if len(groups[patient]) > 1)
    message = (
        f"{count(len(shared), 'image')} have a patient id that another data set also uses, and "
        "count as other patients, so a split may part them. If they are the same people, give "
        "their tables one `dataset` column value."
    )
    return [Finding("shared_patient_ids", message, shared)] if shared else []


def assign_folds(cases: Sequence[Case]) -> dict[Case, int]:
    """Return each case's fold: the data's own, or one of five drawn by group and by label.

    The draw is made for each data set alone and takes no seed, so that `evaluate --fold` finds
    the cases that `train --hold-out-fold` left out.
    """
    datasets: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        datasets[case.dataset].append(case)
    folds: dict[Case, int] = {}
    for members in datasets.values():
        stated = {case: case.fold for case in members if case.fold is not None}
        if stated and len(stated) < len(members):
            lacking = next(case for case in members if case.fold is None)
            raise SonotraceError(
                f"{lacking.origin}: the fold is empty. Give every row a fold, or none."
            )
        groups = [group for stratum in _strata(members, seed=0).values() for group in stratum]
        drawn = {case: 1 + turn % FOLDS for turn, group in enumerate(groups) for case in group}
        folds |= stated or drawn
    return folds


def split_fold(cases: Sequence[Case], fold: int) -> tuple[list[Case], list[Case]]:
    """Return the cases to learn from, and those of `fold`.

    Where the data's own folds part a group, its cases outside `fold` are in neither list.
    """
    folds = assign_folds(cases)
    held_out = [case for case in cases if folds[case] == fold]
    if not held_out:
        known = ", ".join(map(str, sorted(set(folds.values()))))
        raise SonotraceError(f"The data has no fold {fold}. Use one of {known}.")
    groups = {case.group for case in held_out}
    return [case for case in cases if case.group not in groups], held_out


def split_calibration(
    cases: Sequence[Case], share: float, seed: int
) -> tuple[list[Case], list[Case]]:
    """Return the cases for the weights, and those for calibration and the threshold.

    A small cohort gives up more than `share`, as a 90% threshold needs about ten cancers.
    """
    strata = _strata(cases, seed)
    for label in (Label.BENIGN, Label.MALIGNANT):
        if len(strata[label]) < _LEAST_PATIENTS:
            raise SonotraceError(
                f"Training needs at least {_LEAST_PATIENTS} {label} patients with a readable "
                f"image, besides any held-out fold, and has {len(strata[label])}. Add cases; "
                "copies count as one."
            )
    needed = _CANCERS_TO_CALIBRATE / len(strata[Label.MALIGNANT])
    share = max(share, min(needed, _MOST_CALIBRATION_SHARE))
    aside = {
        case
        for groups in strata.values()
        for group in groups[: max(round(share * len(groups)), 1)]
        for case in group
    }
    return [case for case in cases if case not in aside], [case for case in cases if case in aside]


def _group_name(first: Case) -> str:
    """Name a group by its first case. A mere number would recur in tables checked apart."""
    identity = first.dataset, first.patient or str(first.image.resolve())
    return f"g{hashlib.sha256(ascii(identity).encode()).hexdigest()[:12]}"


def _strata(cases: Iterable[Case], seed: int) -> dict[Label, list[list[Case]]]:
    """Return shuffled groups under their gravest label."""
    groups: dict[str | None, list[Case]] = defaultdict(list)
    for case in cases:
        groups[case.group].append(case)
    listed = list(groups.values())
    strata: dict[Label, list[list[Case]]] = {
        label: [] for label in (Label.MALIGNANT, Label.BENIGN, Label.NORMAL)
    }
    for index in np.random.default_rng(seed).permutation(len(listed)):
        labels = {case.label for case in listed[index]}
        strata[next(label for label in strata if label in labels)].append(listed[index])
    return strata
