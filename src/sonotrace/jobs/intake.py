"""How every job takes in its data, and tells what was wrong with it."""

from collections import defaultdict

from sonotrace.cohort.case import Finding
from sonotrace.cohort.loading import LoadedCohort, load_cohort
from sonotrace.cohort.reading.reader import read_cohort
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.jobs.paths import Paths, as_paths
from sonotrace.progress import count, log

_SHOWN_PER_KIND = 5


def take_in(data: Paths, options: ReadOptions | None, *, keep_examples: bool) -> LoadedCohort:
    """Read and decode a cohort, and log the first few findings of each kind."""
    listed = read_cohort(as_paths(data), options or ReadOptions())
    cohort = load_cohort(listed, keep_examples=keep_examples)
    log.info("Read %s.", count(len(cohort.fingerprints), "image"))
    if cohort.copies:
        log.info("Copies of another image: %d. No split will part them.", len(cohort.copies))
    if not any(case.ties for case in listed.cases):
        log.warning("The data names no patients, so each scan counts as a patient of its own.")
    kinds: dict[str, list[Finding]] = defaultdict(list)
    for finding in cohort.findings:
        kinds[finding.kind].append(finding)
    for findings in kinds.values():
        for finding in findings[:_SHOWN_PER_KIND]:
            log.warning("%s", finding.message)
        if more := len(findings[_SHOWN_PER_KIND:]):
            log.warning("And %d more of that kind. `sonotrace check` lists them all.", more)
    return cohort
