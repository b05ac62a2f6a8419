import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file

from sonotrace.errors import SonotraceError
from sonotrace.inference.card import LearnedConcept
from sonotrace.inference.runtime import Runtime
from sonotrace.lexicon import CONCEPTS
from sonotrace.model.editors import EDITORS
from sonotrace.model.encoder import Encoder, Features
from sonotrace.model.export import export_graph
from sonotrace.model.method import Setting
from sonotrace.model.network import Network
from sonotrace.model.trace import Trace

LEARNED = [LearnedConcept(name=name, levels=CONCEPTS[name].tiers) for name in ("shape", "margin")]


def scrambled(editor, width=8):
    torch.manual_seed(0)
    trace = Trace(Setting(width, LEARNED, editor)).eval()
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
def test_an_editor_reads_the_image_and_the_other_concepts(editor):
    summary, initial = torch.randn(1, 8).requires_grad_(), torch.rand(1, 2, 3).requires_grad_()
    scrambled(editor).edit(Features(summary, torch.randn(1, 4, 8)), initial)[0, 0, 0].backward()
    assert summary.grad.abs().sum() > 0
    assert initial.grad[0, 1].abs().sum() > 0


@pytest.mark.parametrize(("name", "editor"), [("test_vit", "mlp"), ("test_convnext", "gate")])
def test_the_graph_gives_what_the_network_gives(name, editor, tmp_path):
    encoder = Encoder(name, 64, {}, weights=False)
    network = Network(encoder, scrambled(editor, encoder.width), locates=True)
    sample, other = np.random.default_rng(0).integers(256, size=(2, 64, 64), dtype=np.uint8)
    export_graph(network, tmp_path / "m.onnx", "id", sample)

    look = Runtime(tmp_path / "m.onnx", "id").look(other)
    expected = network(torch.tensor(other).float()[None, None])
    assert look.logit == pytest.approx(expected.logit.item(), abs=1e-4)
    assert look.outline == pytest.approx(expected.outline[0].sigmoid().detach().numpy(), abs=1e-4)
    assert b"site-packages" not in (tmp_path / "m.onnx").read_bytes()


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
