"""The page of findings."""

from collections import defaultdict
from pathlib import Path

from sonotrace.cohort.audit.summary import TITLES, Audit
from sonotrace.cohort.case import Case, Finding
from sonotrace.cohort.loading import LoadedCohort
from sonotrace.cohort.thumbnail import thumbnail
from sonotrace.lexicon import CONCEPTS
from sonotrace.pages import write_page
from sonotrace.parallel import in_parallel

_FINDINGS_PER_KIND = 200
_ILLUSTRATED_PER_KIND = 40
_PICTURES_PER_FINDING = 5
_SAMPLE = 10


def write_findings_page(path: Path, found: Audit, cohort: LoadedCohort) -> None:
    """Write the page, with pictures for the first findings of each kind."""
    readable = {case.image: case for case in cohort.fingerprints}
    sections: dict[str, list[tuple[Finding, list[Case]]]] = defaultdict(list)
    for finding in found.findings:
        section = sections[TITLES.get(finding.kind, finding.kind.replace("_", " ").capitalize())]
        shown = _PICTURES_PER_FINDING if len(section) < _ILLUSTRATED_PER_KIND else 0
        section.append((finding, [readable[i] for i in finding.images[:shown] if i in readable]))
    sample = list(readable.values())[:: max(len(readable) // _SAMPLE, 1)][:_SAMPLE]
    pictured = {case for rows in sections.values() for _, cases in rows for case in cases}
    pictured.update(sample)
    write_page(
        path,
        __package__,
        "findings.html",
        audit=found,
        sections=sections,
        most=_FINDINGS_PER_KIND,
        sample=sample,
        pictures=dict(zip(pictured, in_parallel(thumbnail, pictured), strict=True)),
        reported=[case for case in cohort.cases if case.phrases],
        concepts=CONCEPTS,
    )
