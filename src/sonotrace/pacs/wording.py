"""An assessment in the words that the report and the capture share."""

from importlib.metadata import version

from sonotrace.inference.assessment import Assessment, Status
from sonotrace.inference.card import ModelCard

VERSION = version("sonotrace")


def verdict(answer: Assessment) -> str:
    """Return the answer in one line, or why there is none."""
    if answer.probability is None:
        return answer.note if answer.status is Status.NO_MASS else f"not assessed: {answer.note}"
    return (
        f"{spoken(str(answer.decision))}: probability of malignancy {_percent(answer.probability)}"
        f" (threshold {_percent(answer.card.threshold)})"
    )


def remarks(answer: Assessment) -> list[str]:
    """Return which frame or pane gave an answer, if there was a choice."""
    return [answer.note] if answer.status is Status.OK and answer.note else []


def cautions(card: ModelCard) -> list[str]:
    """Return what must be read with any of a model's results."""
    return [f"Unverified. {card.notice}", *card.training.notes]


def spoken(name: str) -> str:
    """Turn "echo_pattern" into "echo pattern"."""
    return name.replace("_", " ")


def _percent(share: float) -> str:
    """Never round to a certainty."""
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"
