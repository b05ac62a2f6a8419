"""Each baseline's defining idea."""

import math

import pytest
import torch
from sklearn.metrics import roc_auc_score
from torch.nn import functional as F

from sonotrace.inference.card import LearnedConcept
from sonotrace.lexicon import CONCEPTS
from sonotrace.model.baselines.sparse import SparseClassifier
from sonotrace.model.editors import EDITORS
from sonotrace.model.encoder import Encoder, Features
from sonotrace.model.method import Setting
from sonotrace.model.methods import METHODS
from sonotrace.model.targets import Targets, Teacher
from sonotrace.training.recipe import RECIPES

LEARNED = [LearnedConcept(name=name, levels=CONCEPTS[name].tiers) for name in ("shape", "margin")]
WIDTH, CASES = 24, 400


def build(name, width=WIDTH, editor="attention", *, scrambled=False):
    torch.manual_seed(0)
    method = METHODS[name](Setting(width, LEARNED, editor, layer_widths=[width] * 4))
    for parameter in method.parameters() if scrambled else ():
        torch.nn.init.normal_(parameter, std=0.3)
    return method


@pytest.fixture
def world():
    """Features whose first axis is the shape, which is the diagnosis, and second the margin."""
    torch.manual_seed(1)
    summary = torch.randn(CASES, WIDTH)
    levels = torch.stack([(summary[:, 0] > 0).long(), 2 * (summary[:, 1] > 0).long()], 1)
    teacher = Teacher(F.one_hot(levels, 3).bool()[:, :, None], torch.ones(CASES, 2, 1))
    targets = Targets(levels[:, 0].float(), torch.ones(CASES), teacher, teacher.speaks, None, None)
    layers = tuple(torch.randn(4, CASES, WIDTH))
    return Features(summary, torch.randn(CASES, 9, WIDTH), layers), targets


def learn(method, features, targets, steps=100):
    optimiser = torch.optim.Adam(method.parameters(), 0.02)
    for _ in range(steps):
        verdict = method(features)
        terms = {"diagnosis": targets.diagnosis(verdict.logit)}
        sum((terms | method.losses(verdict.working, targets)).values()).backward()
        optimiser.step()
        optimiser.zero_grad()
    return method(features)


def test_presence_is_open_only_where_the_teacher_left_it_open():
    sets = torch.tensor([[0, 1, 1], [0, 1, 0], [0, 0, 0]]).bool()[:, None, None]
    presence = Teacher(sets, sets.any(-1).float()).presence[:, 0]
    assert presence.nan_to_num(-1).tolist() == [[0, -1, -1], [0, 1, 0], [-1, -1, -1]]


def test_resnet50_is_fine_tuned_on_the_default_input_and_plain_shares_the_encoder():
    default, resnet, plain = (RECIPES[name] for name in ("default", "resnet50", "plain"))
    assert (resnet.side, resnet.locate, resnet.epochs) == (default.side, True, default.epochs)
    assert plain.model_copy(update={"name": "default", "method": "trace"}) == default
    backbone = Encoder(resnet.encoder, 32, resnet.encoder_options, weights=False).backbone
    assert [len(getattr(backbone, f"layer{n}")) for n in (1, 2, 3, 4)] == [3, 4, 6, 3]
    assert resnet.encoder_rate > 0
    assert not METHODS["resnet50"].frozen


def test_the_plain_head_is_linear_in_the_normalised_summary(world):
    features, _ = world
    logit = build("plain", scrambled=True)(features).logit.detach()
    inputs = F.pad(F.layer_norm(features.summary, [WIDTH]), (0, 1), value=1).double()
    fitted = inputs @ torch.linalg.pinv(inputs, rtol=1e-6) @ logit.double()
    assert fitted.numpy() == pytest.approx(logit.numpy(), abs=1e-3)


def test_cbm_is_joint_and_its_classifier_reads_only_the_concepts(world):
    features, targets = world
    cbm = build("cbm", scrambled=True)
    targets.diagnosis(cbm(features).logit).backward()
    assert cbm.describe[1].weight.grad.abs().sum() > 0
    verdict = learn(cbm, features, targets, steps=20)
    shape, margin = verdict.working[:, 0, :2].log(), verdict.working[:, 1].log()
    rebuilt = torch.cat([one - one.mean(1, keepdim=True) for one in (shape, margin)], 1)
    assert torch.allclose(cbm.classify(rebuilt)[:, 0], verdict.logit, atol=1e-3)


def test_cem_mixes_two_embeddings_and_is_told_a_quarter_of_the_answers(world):
    features, targets = world
    cem = build("cem", scrambled=True)
    verdict = cem(features)
    pairs, logits = verdict.working
    chance = logits.sigmoid()[..., None]
    assert pairs.shape == (CASES, 5, 2, 16)
    mixed = chance * pairs[:, :, 0] + (1 - chance) * pairs[:, :, 1]
    assert torch.allclose(verdict.bottleneck, mixed.flatten(1), atol=1e-5)
    (gradient,) = torch.autograd.grad(cem.losses(verdict.working, targets)["diagnosis"], logits)
    assert (gradient == 0).float().mean() == pytest.approx(0.25, abs=0.04)


def test_pcbm_finds_each_concepts_direction_without_a_gradient(world):
    features, targets = world
    pcbm = build("pcbm")
    pcbm.finish(features.summary, targets.malignant, targets.teacher)
    assert not list(pcbm.parameters())
    irregular, untaught, spiculated = pcbm.directions.T[[1, 3, 4]]
    assert min(irregular[0], spiculated[1]) > 0.95
    assert not untaught.any()
    assert roc_auc_score(targets.malignant, pcbm(features).logit) > 0.98


def test_vlg_cbm_learns_concepts_without_the_diagnosis_and_then_classifies(world):
    features, targets = world
    vlg, misled = build("vlg-cbm"), build("vlg-cbm")
    learn(vlg, features, targets)
    learn(misled, features, Targets(**vars(targets) | {"malignant": 1 - targets.malignant}))
    assert torch.equal(vlg.describe[1].weight, misled.describe[1].weight)
    with torch.no_grad():
        vlg.finish(features.summary, targets.malignant, targets.teacher)
        assert roc_auc_score(targets.malignant, vlg(features).logit) > 0.98


def test_the_sparse_classifier_keeps_the_concepts_that_matter_on_any_scale(world):
    concepts = 100 + 10 * world[0].summary
    malignant = (concepts[:, 3] - concepts[:, 7] + 5 * torch.randn(CASES) > 0).float()
    classifier = SparseClassifier(WIDTH)
    classifier.fit(concepts, malignant, most=2)
    assert classifier.weight.nonzero()[:, 0].tolist() == [3, 7]
    assert ((classifier(concepts) > 0) == malignant).float().mean() > 0.85


def test_explicd_finds_a_concept_in_any_patch_and_scores_it_against_frozen_text(world):
    features, targets = world
    grid = 0.1 * features.grid
    place = torch.randint(9, (CASES,))
    grid[range(CASES), place, :2] = torch.stack([2 * targets.malignant - 1, torch.ones(CASES)], 1)
    features = Features(torch.full_like(features.summary, math.nan), grid)
    explicd = build("explicd")
    anchors = explicd.anchors.levels.clone()
    irregular = learn(explicd, features, targets, steps=40).working[:, 0, 1].detach()
    assert roc_auc_score(targets.malignant, irregular) > 0.98
    assert torch.equal(explicd.anchors.levels, anchors)
    explicd.anchors.levels[0, :2] = anchors[0, [1, 0]]
    assert torch.allclose(explicd(features).working[:, 0, 0], irregular, atol=1e-5)


def test_mvp_cbm_keeps_for_each_concept_the_layer_that_shows_it(world):
    features, targets = world
    layers = [0.1 * layer for layer in features.layers]
    for concept, layer in enumerate((0, 2)):
        layers[layer][:, 0] = features.summary[:, concept].sign()
    features = Features(None, None, tuple(layers))
    concepts, kept = learn(build("mvp-cbm"), features, targets, steps=60).working
    assert roc_auc_score(targets.malignant, concepts[:, 0, 1].detach()) > 0.98
    assert roc_auc_score(features.layers[2][:, 0] > 0, concepts[:, 1, 2].detach()) > 0.98
    assert set(kept.unique().tolist()) == {0, 1}
    shape, margin = kept.mean(0).T
    assert shape[0] > 0.9 > 0.5 > shape[1:].max()
    assert margin[2] > shape[2]


@pytest.mark.parametrize("editor", EDITORS)
def test_the_direct_predictor_is_as_large_as_trace_and_has_no_editing_loss(editor, world):
    direct, trace = (
        sum(parameter.numel() for parameter in build(name, 384, editor).parameters())
        for name in ("direct", "trace")
    )
    assert direct == pytest.approx(trace, rel=0.01)
    features, targets = world
    method = build("direct", editor=editor)
    assert list(method.losses(method(features).working, targets)) == ["initial"]
