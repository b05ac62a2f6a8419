import math

import pytest
import torch

from sonotrace.inference.card import LearnedConcept
from sonotrace.model.concepts import ConceptSpace
from sonotrace.model.targets import Teacher, binary_loss
from sonotrace.model.trace import Explanation, concept_losses
from sonotrace.training.objective import outline_loss

LEVELS = (("circumscribed",), ("indistinct",), ("spiculated",))
SPACE = ConceptSpace([LearnedConcept(name="margin", levels=LEVELS)])
SHOWN, HIDDEN = torch.tensor([[True]]), torch.tensor([[False]])


def teacher(*levels):
    """One case for each level. None is a case without a report."""
    sets = torch.tensor([[[[n == level for n in range(3)]]] for level in levels])
    return Teacher(sets, sets.any(-1).float())


def explanation(*pairs):
    initial = torch.tensor([[c0] for c0, _ in pairs], requires_grad=True)
    correction = torch.tensor([[d] for _, d in pairs], requires_grad=True)
    return Explanation(initial, correction, SPACE.project(initial + correction))


def values(losses):
    return {name: loss.item() for name, loss in losses.items()}


def test_each_term_matches_a_value_worked_out_on_paper():
    said = explanation(([0.5, 0.25, 0.25], [-0.25, 0.0, 0.25]))
    assert values(concept_losses(said, teacher(2), SHOWN, SPACE)) == pytest.approx(
        {
            "initial": math.log(4),
            "edit": (0.25**2 + 0.25**2 + 0.5**2) / 2,
            "consistency": 2 * 0.02 * math.log(0.02 / 0.27) + 1.02 * math.log(1.02 / 0.52),
            "ordinal": (1 - 0.625) ** 2,
        }
    )


def test_a_perfect_edit_costs_nothing_but_the_initial_term():
    said = explanation(([0.5, 0.25, 0.25], [-0.5, -0.25, 0.75]))
    assert values(concept_losses(said, teacher(2), SHOWN, SPACE)) == pytest.approx(
        {"initial": math.log(4), "edit": 0, "consistency": 0, "ordinal": 0}, abs=1e-4
    )


def test_a_hidden_concept_still_teaches_the_initial_one():
    said = explanation(([0.5, 0.25, 0.25], [0.0, 0.0, 0.0]))
    assert values(concept_losses(said, teacher(2), HIDDEN, SPACE)) == pytest.approx(
        {"initial": math.log(4), "edit": 0, "consistency": 0, "ordinal": 0}
    )


def test_a_case_without_a_teacher_changes_no_term():
    taught, untaught = ([0.5, 0.25, 0.25], [0.0] * 3), ([1.0, 0.0, 0.0], [-2.0, 1.0, 1.0])
    mixed = concept_losses(
        explanation(taught, untaught), teacher(2, None), torch.cat([SHOWN, HIDDEN]), SPACE
    )
    alone = concept_losses(explanation(taught), teacher(2), SHOWN, SPACE)
    assert values(mixed) == pytest.approx(values(alone))


def test_with_nothing_to_score_terms_and_gradients_are_zero():
    said = explanation(([1.0, 0.0, 0.0], [0.0] * 3))
    outline, category = (torch.ones(s, requires_grad=True) for s in [(1, 8, 8), (1, 5)])
    total = sum(concept_losses(said, teacher(None), HIDDEN, SPACE).values())
    total += outline_loss(outline, torch.full((1, 8, 8), math.nan))
    total += binary_loss(category, torch.full((1, 5), math.nan))
    total.backward()
    assert total == 0
    assert all((t.grad == 0).all() for t in (said.initial, said.correction, outline, category))


@pytest.mark.parametrize(("term", "moves_initial"), [("edit", False), ("consistency", True)])
def test_only_consistency_reaches_the_initial_concepts(term, moves_initial):
    said = explanation(([0.5, 0.25, 0.25], [0.0] * 3))
    concept_losses(said, teacher(2), SHOWN, SPACE)[term].backward()
    assert said.correction.grad.abs().sum() > 0
    assert (said.initial.grad is not None) == moves_initial


def test_a_far_miss_costs_more_than_a_near_one():
    near, far = (
        concept_losses(explanation((c0, [0.0] * 3)), teacher(2), SHOWN, SPACE)["ordinal"].item()
        for c0 in ([0.0, 1.0, 0.0], [1.0, 0.0, 0.0])
    )
    assert (near, far) == pytest.approx((0.25, 1), abs=1e-4)


def test_a_perfect_outline_costs_nothing():
    outline = torch.zeros(1, 16, 16)
    outline[:, :8] = 1
    logits = 60 * outline[:, ::2, ::2] - 30
    assert outline_loss(logits, outline) == pytest.approx(0, abs=1e-6)
    assert outline_loss(-logits, outline) > 1


def test_a_small_false_mass_costs_more_than_its_share_of_the_cells():
    logits, nothing = torch.full((1, 63, 63), -30.0), torch.zeros(1, 63, 63)
    assert outline_loss(logits, nothing) == pytest.approx(0, abs=1e-6)
    logits[0, :4, :5] = 0
    assert outline_loss(logits, nothing) == pytest.approx((20 / 63**2 + 0.1) * math.log(2))
