import numpy as np
import onnx
import pytest
import timm
import torch
from safetensors.torch import save_file

from sonotrace.errors import SonotraceError
from sonotrace.inference.card import LearnedConcept, Preprocessing
from sonotrace.inference.runtime import Runtime
from sonotrace.lexicon import CONCEPTS
from sonotrace.model.editors import EDITORS
from sonotrace.model.encoder import Encoder, Features
from sonotrace.model.export import export_network
from sonotrace.model.method import Setting
from sonotrace.model.network import Network
from sonotrace.model.path import ImagePath
from sonotrace.model.trace import Trace
from sonotrace.training.recipe import RECIPES

LEARNED = [LearnedConcept(name=name, levels=CONCEPTS[name].tiers) for name in ("shape", "margin")]


def scrambled(editor, width=8, concepts=LEARNED):
    torch.manual_seed(0)
    trace = Trace(Setting(width, concepts, editor)).eval()
    for parameter in trace.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    return trace


@pytest.mark.parametrize("editor", EDITORS)
def test_edited_concepts_are_probabilities_over_the_levels_that_exist(editor):
    said = scrambled(editor)(Features(10 * torch.randn(16, 8), torch.randn(16, 4, 8))).working
    for concepts in (said.initial, said.edited):
        assert torch.allclose(concepts.sum(-1), torch.ones(16, 2))
        assert (concepts >= 0).all()
        assert (concepts[:, 0, 2] == 0).all()


@pytest.mark.parametrize("editor", EDITORS)
@pytest.mark.parametrize(("reported", "taught"), [(49, False), (50, True)])
def test_the_diagnosis_does_not_teach_a_scarce_concept(editor, reported, taught):
    counts = {"measured": 100}, {"reported": reported}
    concepts = [one.model_copy(update=n) for one, n in zip(LEARNED, counts, strict=True)]
    trace = scrambled(editor, concepts=concepts).train()
    verdict = trace(Features(torch.randn(16, 8), torch.randn(16, 4, 8)))
    said = verdict.working
    assert verdict.logit.equal(trace.classify(said.edited))
    for gradient in torch.autograd.grad(verdict.logit.sum(), [said.initial, said.correction]):
        assert gradient.any(2).any(0).tolist() == [True, taught]


@pytest.mark.parametrize("editor", EDITORS)
def test_an_editor_reads_the_image_and_the_other_concepts(editor):
    summary, initial = torch.randn(1, 8).requires_grad_(), torch.rand(1, 2, 3).requires_grad_()
    scrambled(editor).edit(Features(summary, torch.randn(1, 4, 8)), initial)[0, 0, 0].backward()
    assert summary.grad.abs().sum() > 0
    assert initial.grad[0, 1].abs().sum() > 0


@pytest.mark.parametrize(("name", "editor"), [("test_vit", "mlp"), ("test_convnext", "gate")])
def test_the_graph_gives_what_the_network_gives_at_any_size(name, editor, tmp_path):
    encoder = Encoder(name, 64, {}, weights=False, depth=2 / 3)
    network = Network(encoder, scrambled(editor, encoder.width), locates=True)
    random, preprocessing = np.random.default_rng(0), Preprocessing(side=64, zoom=1.5)
    sample, other = (random.integers(256, size=s, dtype=np.uint8) for s in ((90, 70), (50, 120)))
    model_id = export_network(network, preprocessing, tmp_path, sample)

    look = Runtime(tmp_path, model_id).look(other)
    expected = ImagePath(network, preprocessing)(torch.tensor(other), torch.zeros(4))
    for field, value in expected.items():
        assert getattr(look, field) == pytest.approx(value.numpy(), abs=0.01), field
    assert b"site-packages" not in (tmp_path / "model.onnx").read_bytes()
    inline = onnx.load(tmp_path / "model.onnx", load_external_data=False).graph.initializer
    assert max(len(tensor.raw_data) for tensor in inline) < 20_000


def test_a_transformer_keeps_its_first_blocks():
    whole, short = (Encoder("test_vit", 64, {}, weights=False, depth=d) for d in (1, 2 / 3))
    assert (len(whole.backbone.blocks), len(short.backbone.blocks)) == (6, 4)


@pytest.mark.usefixtures("real_data")  # Those who run the tests without it may have no network.
def test_the_published_encoder_gives_its_cells_row_by_row_at_the_default_size():
    recipe = RECIPES["default"]
    encoder = Encoder(recipe.encoder, recipe.side, {}, weights=True, depth=recipe.depth).eval()
    torch.manual_seed(0)
    view = torch.rand(1, 1, 126, 126)
    view[..., 14:56, 56:98] = 0
    cells = encoder(view).grid[0]
    nearest = torch.cosine_similarity(cells, cells[2 * 9 + 5]).topk(5).indices
    assert len(cells) == 9 * 9
    assert all(1 <= cell // 9 <= 3 and 4 <= cell % 9 <= 6 for cell in nearest.tolist())


def test_weights_come_from_a_file_without_a_network(tmp_path):
    published = timm.create_model("resnet10t").state_dict()
    save_file(published, tmp_path / "w.safetensors")
    loaded = Encoder("resnet10t", 64, {}, tmp_path / "w.safetensors").backbone.state_dict()
    assert torch.equal(loaded["layer4.0.conv1.weight"], published["layer4.0.conv1.weight"])
    with pytest.raises(SonotraceError, match="does not hold the weights of resnet18"):
        Encoder("resnet18", 64, {}, tmp_path / "w.safetensors")


def test_an_unknown_encoder_is_named():
    with pytest.raises(SonotraceError, match='"resnet5000" is not a timm model'):
        Encoder("resnet5000", 64, {}, weights=False)
