"""The report's figures, as SVG whose text stays text. No line relies on colour alone."""

import io
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.metrics import roc_curve

from sonotrace.evaluation.agreement import ConceptAgreement
from sonotrace.evaluation.benefit import NetBenefit
from sonotrace.evaluation.corrections import Corrections
from sonotrace.evaluation.intervals import Estimate
from sonotrace.evaluation.metrics import Metrics
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.reliability import Reliability

_BLUE, _ORANGE, _GREY = "#0b5c9e", "#c8580a", "#8a919c"
FIGURE_NAMES = ("roc", "decision", "calibration", "agreement", "corrections")

_STYLE = {
    "svg.fonttype": "none",
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.markersize": 4.5,
}
# One column of a journal's page, in inches.
_SIZE = 3.5, 3.3


def draw_figures(metrics: Metrics, outcomes: Outcomes, category: Outcomes) -> dict[str, str]:
    """Return, by name, each figure that the run has something to show in."""
    plots: dict[str, Callable[[Axes], None]] = {}
    if metrics.auc:
        plots["roc"] = partial(_roc, metrics, outcomes, category)
        plots["decision"] = partial(_decision, metrics.decision_curve)
    if metrics.calibration.bins:
        plots["calibration"] = partial(_calibration, metrics.calibration)
    if any(concept.overall.edited for concept in metrics.concepts.values()):
        plots["agreement"] = partial(_agreement, metrics.concepts)
    if metrics.corrections and metrics.corrections.in_turn[0].auc.a:
        plots["corrections"] = partial(_corrections, metrics.corrections)
    return {name: _svg(name, plot, metrics.synthetic) for name, plot in plots.items()}


def _svg(name: str, plot: Callable[[Axes], None], synthetic: bool) -> str:
    # The salt makes the same run give the same bytes, and keeps ids apart on one page.
    with style.context(["default", {**_STYLE, "svg.hashsalt": name}]):
        figure = Figure(figsize=_SIZE, layout="constrained")
        axes = figure.subplots()
        plot(axes)
        if synthetic:
            axes.set_title("Synthetic data", loc="right", color=_ORANGE, fontsize=8)
        file = io.StringIO()
        nothing = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(file, format="svg", metadata=nothing)
    text = file.getvalue()
    return text[text.index("<svg") :]


def _reaches(estimates: Sequence[Estimate]) -> list[list[float]]:
    return [[e.value - e.low for e in estimates], [e.high - e.value for e in estimates]]


def _unit_square(axes: Axes, across: str, up: str) -> None:
    axes.plot([0, 1], [0, 1], ":", color=_GREY, linewidth=1)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=across, ylabel=up)


def _roc(metrics: Metrics, outcomes: Outcomes, category: Outcomes, axes: Axes) -> None:
    _unit_square(axes, "1 \N{MINUS SIGN} specificity", "Sensitivity")
    sensitivity, specificity = metrics.sensitivity, metrics.specificity
    assert metrics.auc and sensitivity and specificity  # noqa: PT018
    curve = roc_curve(outcomes.malignant, outcomes.scores)[:2]
    axes.plot(*curve, color=_BLUE, label=f"Model, AUC {metrics.auc.value:.3f}")
    if metrics.radiologists and (auc := metrics.radiologists.contrast.auc.a):
        curve = roc_curve(category.malignant, category.scores, drop_intermediate=False)[:2]
        some = f"\n({len(category):,} of the images)" if len(category) < len(outcomes) else ""
        label = f"BI-RADS category, AUC {auc.value:.3f}{some}"
        axes.plot(*curve, "s--", color=_ORANGE, linewidth=1, markersize=3.5, label=label)
    axes.errorbar(
        1 - specificity.value,
        sensitivity.value,
        xerr=_reaches([specificity])[::-1],
        yerr=_reaches([sensitivity]),
        fmt="o",
        color="black",
        linewidth=1,
        label="Frozen threshold",
    )
    axes.legend(loc="lower right")


def _calibration(calibration: Reliability, axes: Axes) -> None:
    _unit_square(axes, "Predicted probability", "Share malignant")
    predicted = [one.predicted for one in calibration.bins]
    observed = [one.observed for one in calibration.bins if one.observed]
    shares = [estimate.value for estimate in observed]
    axes.errorbar(predicted, shares, _reaches(observed), fmt="o", color=_BLUE, linewidth=1)
    axes.set(ylim=(-0.02, 1.1), yticks=np.linspace(0, 1, 6))
    for one in calibration.bins:
        axes.text(one.start + 0.05, 1.05, f"{one.n}", ha="center", fontsize=7, color="#566070")


def _decision(curve: Sequence[NetBenefit], axes: Axes) -> None:
    risks = [point.risk for point in curve]
    value, low, high = np.array([[end for _, end in point.model] for point in curve]).T
    axes.fill_between(risks, low, high, color=_BLUE, alpha=0.15, linewidth=0)
    axes.plot(risks, value, color=_BLUE, label="Model")
    axes.plot(risks, [point.biopsy_all for point in curve], "--", color=_ORANGE, label="Biopsy all")
    axes.axhline(0, linestyle=":", color="black", linewidth=1, label="Biopsy none")
    top = 1.2 * max(high.max(), curve[0].biopsy_all, 0.01)
    axes.set(xlim=(0, risks[-1]), ylim=(max(min(low.min(), -top / 8), -top), top))
    axes.set(xlabel="Risk from which a biopsy is worth while", ylabel="Net benefit")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="upper right")


def _agreement(concepts: dict[str, ConceptAgreement], axes: Axes) -> None:
    shown = {name: c.overall for name, c in concepts.items() if c.overall.edited}
    initial = [agreement.initial for agreement in shown.values() if agreement.initial]
    edited = [agreement.edited for agreement in shown.values() if agreement.edited]
    rows = np.arange(len(shown))
    for label, aucs, shift, marker, colour in (
        ("Before editing", initial, -0.14, "s", _ORANGE),
        ("After editing", edited, 0.14, "o", _BLUE),
    ):
        values, reach = [auc.value for auc in aucs], _reaches(aucs)
        axes.errorbar(values, rows + shift, xerr=reach, fmt=marker, c=colour, lw=1, label=label)
    axes.axvline(0.5, linestyle=":", color=_GREY, linewidth=1)
    axes.set_yticks(rows, [name.replace("_", "\n").capitalize() for name in shown])
    axes.set(ylim=(len(shown) - 0.5, -0.5), xlabel="AUC for the radiologist's finding")
    axes.set_xlim(right=1.01)
    axes.figure.legend(loc="outside upper right", ncols=2)


def _corrections(corrections: Corrections, axes: Axes) -> None:
    steps = [corrections.in_turn[0].auc.a, *(turn.auc.b for turn in corrections.in_turn)]
    aucs = [auc for auc in steps if auc]
    turns, values = range(len(aucs)), [auc.value for auc in aucs]
    axes.axhline(values[0], linestyle=":", color=_GREY, linewidth=1)
    axes.errorbar(turns, values, _reaches(aucs), fmt="o-", color=_BLUE, elinewidth=1)
    axes.set(xticks=turns, xlabel="Descriptors set to the radiologist's", ylabel="AUC")
