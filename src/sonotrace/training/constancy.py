"""Finding the concepts whose level says nothing, because the model hardly ever names another."""

from collections import Counter
from collections.abc import Iterable

from sonotrace.inference.assessment import Assessment
from sonotrace.inference.card import ModelCard

_LEAST_OTHERS = 0.01


def with_constants_marked(card: ModelCard, answers: Iterable[Assessment], images: int) -> ModelCard:
    """Mark the concepts that are not assessed, given the answers for all the model's own images.

    No more answers are taken than it needs, which is few if every concept varies.
    """
    constant: dict[str, Counter[str]] = {concept.name: Counter() for concept in card.concepts}
    for answer in answers:
        for name in constant.keys() & answer.concepts.keys():
            named = constant[name]
            named[answer.concepts[name].level] += 1
            if named.total() - max(named.values()) >= _LEAST_OTHERS * images:
                del constant[name]
        if not constant:
            break
    notes = card.training.notes + tuple(
        f'This model does not assess {name.replace("_", " ")}: it answers "{level}" for nearly '
        "every mass, which is no finding."
        for name, named in constant.items()
        for level, _ in named.most_common(1)
    )
    concepts = tuple(
        concept.model_copy(update={"assessed": concept.name not in constant})
        for concept in card.concepts
    )
    training = card.training.model_copy(update={"notes": notes})
    return card.model_copy(update={"concepts": concepts, "training": training})
