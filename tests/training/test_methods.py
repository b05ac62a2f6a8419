"""The contract that every method keeps, and methods from outside the package."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tables import phantom_rows, write_table

import sonotrace
from sonotrace.errors import SonotraceError
from sonotrace.inference.runtime import Runtime
from sonotrace.jobs.intake import take_in
from sonotrace.model.methods import METHODS
from sonotrace.model.path import ImagePath
from sonotrace.training.batches import unvaried_view
from sonotrace.training.fit import build_network, fit, write_model
from sonotrace.training.plan import make_plan
from sonotrace.training.reading import read_views
from sonotrace.training.recipe import RECIPES, Recipe, read_recipe

QUICK = {"epochs": 1, "least_steps": 0, "side": 32}


@pytest.fixture(scope="module")
def cohort(phantoms, tmp_path_factory):
    table = tmp_path_factory.mktemp("few") / "t.csv"
    write_table(table, phantom_rows(phantoms / "train")[:50])
    return take_in(table, None, keep_examples=True)


def plan_for(cohort, method, locate=True):
    recipe = Recipe(**dict(RECIPES["demo"]) | QUICK | {"method": method, "locate": locate})
    return make_plan(cohort, recipe, 0, None)


# Each method is built on the demo's small encoder, ResNet-50's head included. Exporting a
# locator is slow, so they go without. The next test has what a locator asks of them.
@pytest.mark.parametrize("name", METHODS)
def test_every_method_trains_reloads_and_exports(name, cohort, tmp_path):
    plan = plan_for(cohort, read_recipe(name).method, locate=False)
    network = fit(plan, tmp_path / "none")
    card = write_model(network, plan, tmp_path)

    assert bool(card.concepts) == (name == "trace")
    assert any("no concepts" in note for note in card.training.notes) == (name != "trace")
    fresh = build_network(plan.course)
    before, after = (one.encoder.state_dict().values() for one in (fresh, network))
    unchanged = (
        torch.equal(old.half(), new.half()) for old, new in zip(before, after, strict=True)
    )
    assert all(unchanged) == (name in ("pcbm", "vlg-cbm"))

    fresh.load_state_dict(load_file(tmp_path / "weights.safetensors"))
    examples = plan.course.examples[:8]
    path, graph = ImagePath(fresh, card.preprocessing).eval(), Runtime(tmp_path, card.id)
    expected = [path(torch.tensor(one.pixels), torch.tensor(one.box))["logit"] for one in examples]
    logits = np.array([graph.look(one.pixels, one.box).logit for one in examples])
    assert logits == pytest.approx(torch.stack(expected).detach().numpy(), abs=2e-3)
    views = [unvaried_view(one.pixels, one.box, card.preprocessing) for one in examples]
    (features,) = read_views(fresh, views)
    assert len(set(logits)) == len(fresh.head(features).bottleneck) == 8


@pytest.mark.parametrize("name", METHODS)
def test_every_method_is_traced_for_however_many_masses_are_found(name, cohort):
    network = build_network(plan_for(cohort, name).course).eval().requires_grad_(False)
    features = network.encoder(torch.rand(3, 1, 32, 32))

    class Found(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.head = network.head

        def forward(self, found):
            kept = found.nonzero()[:, 0]
            torch._check(kept.shape[0] >= 1)
            return self.head(features[kept]).bottleneck

    traced = torch.export.export(Found(), (torch.tensor([1, 0, 0]),)).module()
    expected = network.head(features).bottleneck[1:]
    torch.testing.assert_close(traced(torch.tensor([0, 1, 1])), expected, atol=1e-4, rtol=1e-4)


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """The example in the docs, as an installed package."""
    page = (Path(__file__).parents[2] / "docs/baselines.md").read_text()
    (tmp_path / "my_idea.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    (info := tmp_path / "my_idea-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-idea\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[sonotrace.methods]\nsidetask = my_idea:SideTask\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path / "my_idea.py"
    sys.modules.pop("my_idea", None)


def test_a_method_from_outside_trains_and_predicting_never_imports_it(plugin, phantoms, run):
    recipe, model = plugin.with_name("r.toml"), plugin.with_name("model")
    recipe.write_text('base = "demo"\nmethod = "my_idea:SideTask"\nside = 32\nlocate = false')
    status, said = run(
        "train", phantoms / "train", "--recipe", recipe, "--epochs=1", "--out", model
    )
    assert (status, "This is Side task" in said) == (0, True)
    del sys.modules["my_idea"]
    answer = sonotrace.Predictor(model).assess(phantoms / "test/images/synthetic-102.png")
    assert (answer.status, answer.concepts) == ("ok", {})
    assert "my_idea" not in sys.modules


@pytest.mark.parametrize("name", ["sidetask", "my_idea:SideTask"])
def test_an_outside_method_is_a_recipe_and_an_edit_makes_a_new_run(name, plugin, cohort):
    assert (read_recipe(name).method, read_recipe(name).head_rate) == (name, 2e-3)
    before = plan_for(cohort, name).key
    plugin.write_text(plugin.read_text() + "# edited\n")
    assert plan_for(cohort, name).key != before


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nowhere:Idea", "cannot be imported.*PYTHONPATH"),
        ("json:Idea", "cannot be imported"),
        ("json:JSONDecoder", "is not a method. Subclass"),
        ("cbn", "no recipe.*cbm, cem.*module:Class"),
    ],
)
def test_a_wrong_name_says_what_to_do(name, message):
    with pytest.raises(SonotraceError, match=message):
        read_recipe(name)
