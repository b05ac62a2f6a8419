"""`sonotrace check`."""

import json
from collections import Counter
from dataclasses import asdict

from sonotrace.cohort.audit.page import write_findings_page
from sonotrace.cohort.audit.summary import Audit, audit
from sonotrace.cohort.case import Cohort
from sonotrace.cohort.loading import load_cohort
from sonotrace.cohort.reading.reader import read_cohort
from sonotrace.cohort.reading.table import write_cohort
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.errors import SonotraceError
from sonotrace.jobs.paths import AnyPath, Paths, as_output, as_paths
from sonotrace.progress import count, log
from sonotrace.storage import claim_folder, staged_folder

_FILES = _COHORT, _FINDINGS, _PAGE = "cohort.csv", "findings.json", "report.html"


def check(
    data: Paths, out: AnyPath, *, options: ReadOptions | None = None, overwrite: bool = False
) -> Audit:
    """Write the cohort as it was understood, and what is wrong with it.

    Args:
        data: One or more data sets, or a folder of images for `options.labels` to label.
        out: The folder for `cohort.csv`, `findings.json` and `report.html`.
        options: How to read the data.
        overwrite: Whether an earlier check at `out` may be replaced.
    """
    out = as_output(out)
    paths, options = as_paths(data), options or ReadOptions()
    given = [*paths, options.labels, options.reports, *(path / _COHORT for path in paths)]
    if (out / _COHORT).resolve() in {path.resolve() for path in given if path and path.exists()}:
        raise SonotraceError(f"{out / _COHORT} is the data being checked. Choose another --out.")
    claim_folder(out, _FILES, overwrite=overwrite)
    cohort = load_cohort(read_cohort(paths, options), keep_examples=False)
    found = audit(cohort)
    with staged_folder(out, _FILES, overwrite=overwrite) as folder:
        write_cohort(Cohort(cohort.cases), folder / _COHORT, home=out)
        (folder / _FINDINGS).write_text(json.dumps(asdict(found), indent=2, default=str) + "\n")
        write_findings_page(folder / _PAGE, found, cohort)
    log.info("Read %s in %s.", count(found.images, "image"), count(found.groups, "group"))
    for kind, number in Counter(finding.kind for finding in found.findings).items():
        log.warning("%6d  %s", number, kind.replace("_", " "))
    log.info("Wrote %s, with %s.", out / _PAGE, count(len(found.findings), "finding"))
    return found
