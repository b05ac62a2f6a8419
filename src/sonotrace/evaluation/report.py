"""The folder that `evaluate` and `crossval` write."""

from pathlib import Path

from sonotrace.evaluation.figures import FIGURE_NAMES, draw_figures
from sonotrace.evaluation.intervals import in_words
from sonotrace.evaluation.metrics import Metrics, measure
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.predictions import PREDICTIONS, write_predictions
from sonotrace.evaluation.radiologists import categorised
from sonotrace.evaluation.resampling import DRAWS
from sonotrace.evaluation.scored import Run
from sonotrace.evaluation.worst import WORST, write_worst
from sonotrace.pages import write_page
from sonotrace.progress import count

METRICS = "metrics.json"
REPORT = "report.html"
FIGURES = "figures"
REPORT_FILES = (METRICS, PREDICTIONS, REPORT, WORST, *(f"{FIGURES}/{n}.svg" for n in FIGURE_NAMES))


def write_report(run: Run, folder: Path) -> Metrics:
    """Write `REPORT_FILES` into a folder that exists."""
    metrics, masses = measure(run), run.masses
    (folder / METRICS).write_text(metrics.model_dump_json(indent=2) + "\n", encoding="utf-8")
    write_predictions(run, folder)
    write_worst(masses, folder, synthetic=metrics.synthetic)
    outcomes = Outcomes.of(masses)
    figures = draw_figures(metrics, outcomes, categorised(masses, outcomes)[0])
    (folder / FIGURES).mkdir(exist_ok=True)
    for name, svg in figures.items():
        (folder / FIGURES / f"{name}.svg").write_text(svg, encoding="utf-8")
    # The page is given no case, so it cannot show one.
    write_page(
        folder / REPORT,
        "sonotrace.evaluation",
        "templates/report.html",
        metrics=metrics,
        figures=figures,
        draws=DRAWS,
        count=count,
        in_words=in_words,
    )
    return metrics
