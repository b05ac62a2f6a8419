"""The flow of cases, from the data as given to the images in the metrics."""

from collections import Counter

from sonotrace.cohort.case import Label
from sonotrace.evaluation.scored import Run
from sonotrace.inference.assessment import Decision, Status
from sonotrace.records import Frozen

# The findings with which the cohort reader drops something. Their messages name files and rows.
_DROPPED = {
    "other_modality": ("file", "of another modality"),
    "ignored_file": ("image", "outside the data set's labelled folders"),
    "empty_image": ("row", "with no image named"),
    "empty_label": ("row", "with an empty or excluded label"),
    "unmatched_row": ("row", "that no image fits"),
    "unmatched_image": ("image", "that no row fits"),
    "ambiguous_image": ("image", "that could not be joined to one row"),
    "label_conflict": ("image", "given two different labels"),
    "repeated_image": ("image", "listed again, and counted once"),
}


class Exclusion(Frozen):
    """So many images, files or rows, and why they were left out."""

    n: int
    unit: str
    reason: str


class Flow(Frozen):
    """Where every case went.

    Attributes:
        not_listed: What never became a labelled image. One row may have two faults.
        listed: The labelled images.
        not_assessed: Those of them that were kept from the model.
        assessed: The others.
        outcomes: For each label, how many got each decision or, failing that, each status.
    """

    not_listed: tuple[Exclusion, ...]
    listed: int
    not_assessed: tuple[Exclusion, ...]
    assessed: int
    outcomes: dict[Label, dict[str, int]]


def flow(run: Run) -> Flow:
    """Count what became of the cases."""
    dropped: Counter[str] = Counter()
    for finding in run.findings:
        if finding.kind in _DROPPED:
            dropped[finding.kind] += len(finding.images) or finding.rows
    ends = Counter((one.case.label, one.answer.decision or one.answer.status) for one in run.scored)
    kinds = [*Decision, *(status for status in Status if status is not Status.OK)]
    return Flow(
        not_listed=tuple(
            Exclusion(n=dropped[kind], unit=unit, reason=reason)
            for kind, (unit, reason) in _DROPPED.items()
            if kind in dropped
        ),
        listed=len(run.scored) + sum(run.left_out.values()),
        not_assessed=tuple(
            Exclusion(n=n, unit="image", reason=reason) for reason, n in run.left_out.items() if n
        ),
        assessed=len(run.scored),
        outcomes={label: {kind.value: ends[label, kind] for kind in kinds} for label in Label},
    )
