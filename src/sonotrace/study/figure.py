"""Figure 3: t-SNE of what each classifier read."""

import io
from collections.abc import Mapping

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from sonotrace.evaluation.intervals import in_words
from sonotrace.study.measures import SEPARATION, Cell, Result

_CLASSES = ("Benign", "o", "#0b5c9e"), ("Malignant", "^", "#c4281b")


def draw_figure(cells: Mapping[str, Cell], data: str) -> str:
    """Return SVG with a panel for each cell's first run, since two models share no space."""
    with style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": "3", "font.size": 9}]):
        figure = Figure(figsize=(10, 3.4), layout="constrained")
        for axes, (title, cell) in zip(figure.subplots(1, len(cells)), cells.items(), strict=True):
            axes.set(title=title, xticks=[], yticks=[], box_aspect=1)
            result = cell.results.get(0)
            if result and result.separation.estimate:
                _scatter(axes, result)
                axes.set_xlabel(
                    f"Separation {in_words(cell.statistic(SEPARATION).estimate, '.2f')}"
                )
            else:
                why = (
                    "no concepts to show"
                    if result
                    else "not yet run"
                    if cell.planned
                    else "not run"
                )
                axes.text(0.5, 0.5, why, ha="center", transform=axes.transAxes)
        marks = [
            figure.axes[0].scatter([], [], 14, colour, marker=marker)
            for _, marker, colour in _CLASSES
        ]
        figure.legend(
            marks,
            [name for name, _, _ in _CLASSES],
            loc="outside lower center",
            ncols=2,
            frameon=False,
        )
        figure.suptitle(f"Held-out images of {data}", parse_math=False)
        file = io.StringIO()
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return "<svg" + file.getvalue().partition("<svg")[2]


def _scatter(axes: Axes, result: Result) -> None:
    features = np.array(result.answers.bottlenecks)
    malignant = result.outcomes.malignant[result.outcomes.answered]
    perplexity = min(30, (len(features) - 1) / 3)
    points = TSNE(perplexity=perplexity, init="random", random_state=0).fit_transform(features)
    for label, (_, marker, colour) in enumerate(_CLASSES):
        x, y = points[malignant == label].T
        axes.scatter(x, y, 10, colour, marker=marker, alpha=0.7, linewidths=0)
