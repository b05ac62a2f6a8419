"""`sonotrace compare`."""

from pathlib import Path

from sonotrace.evaluation.comparison import Comparison, compare_reports
from sonotrace.jobs.paths import AnyPath, as_output
from sonotrace.storage import claim_file, staged_file


def compare(
    a: AnyPath, b: AnyPath, out: AnyPath | None = None, *, overwrite: bool = False
) -> Comparison:
    """Return the paired differences, `b` minus `a`, between two runs on the same cases.

    Args:
        a: A folder that `evaluate` or `crossval` wrote.
        b: Another.
        out: A JSON file to write the result to.
        overwrite: Whether a file at `out` may be replaced.
    """
    if out is not None:
        claim_file(as_output(out), overwrite=overwrite)
    comparison = compare_reports(Path(a), Path(b))
    if out is not None:
        with staged_file(Path(out)) as stage:
            stage.write_text(comparison.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return comparison
