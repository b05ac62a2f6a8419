"""Scanners, sites and data sets that give the diagnosis away."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from scipy.stats import fisher_exact

from sonotrace.cohort.case import Case, Finding, Label
from sonotrace.progress import count

_LEAST_GAP = 0.1
_SIGNIFICANCE = 0.05


def shortcut_findings(cases: Sequence[Case]) -> Iterator[Finding]:
    """Yield each source whose share of cancers differs from the rest's by more than chance.

    Patients are counted, as one patient's images are not independent evidence.
    """
    masses = [case for case in cases if case.label is not Label.NORMAL]
    for field, noun in (("scanner", "Scanner"), ("site", "Site"), ("dataset", "Data set")):
        sources: dict[str, dict[str | None, bool]] = defaultdict(lambda: defaultdict(bool))
        for case in masses:
            if source := getattr(case, field):
                sources[source][case.group] |= case.label is Label.MALIGNANT
        if len(sources) < 2:
            continue
        tallies = {source: (sum(own.values()), len(own)) for source, own in sources.items()}
        all_cancers, all_patients = map(sum, zip(*tallies.values(), strict=True))
        for source, (cancers, patients) in tallies.items():
            other_cancers, others = all_cancers - cancers, all_patients - patients
            table = [[cancers, patients - cancers], [other_cancers, others - other_cancers]]
            gap = abs(cancers / patients - other_cancers / others)
            if gap >= _LEAST_GAP and fisher_exact(table).pvalue * len(sources) < _SIGNIFICANCE:
                name = Path(source).name if field == "dataset" else source
                yield Finding(
                    f"{field}_shortcut",
                    f'{noun} "{name}": {cancers / patients:.0%} of its '
                    f"{count(patients, 'patient')} have cancer, against "
                    f"{other_cancers / others:.0%} of the others. A model can learn the source "
                    "in place of the mass: read its results for each source apart.",
                )
