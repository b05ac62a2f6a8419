import pytest
import torch
from safetensors.torch import load_file
from tables import phantom_rows, write_table

import sonotrace
from sonotrace.inference.card import WEIGHTS
from sonotrace.jobs.intake import take_in
from sonotrace.model.methods import METHODS
from sonotrace.training.fit import fit
from sonotrace.training.plan import make_plan
from sonotrace.training.recipe import RECIPES, Recipe

TRANSFORMER = {"encoder": "test_vit.r160_in1k", "encoder_options": {}, "depth": 1 / 3, "epochs": 1}
SHARES = RECIPES["fast"].model_dump(include={"attention_share", "mlp_share"})
MLP = "encoder.backbone.blocks.0.mlp.fc1.weight"


def recipe(**changes):
    return Recipe(**dict(RECIPES["demo"]) | TRANSFORMER | SHARES | {"least_steps": 0} | changes)


@pytest.fixture(scope="module")
def cohort(phantoms, tmp_path_factory):
    table = tmp_path_factory.mktemp("few") / "t.csv"
    return take_in(
        write_table(table, phantom_rows(phantoms / "train")[:50]), None, keep_examples=True
    )


@pytest.fixture
def few_views(monkeypatch):
    monkeypatch.setattr("sonotrace.training.stakes._VIEWS", 16)


def test_a_narrowed_network_answers_as_the_full_one_does(cohort, tmp_path):
    plans = [
        make_plan(cohort, recipe(least_steps=30, encoder_rate=5e-4, **shares), 0, None)
        for shares in ({}, {"attention_share": 1, "mlp_share": 1})
    ]
    narrow, full = (fit(plan, tmp_path / "none").cpu().eval() for plan in plans)
    assert [len(one.state_dict()[MLP]) for one in (narrow, full)] == [80, 192]
    views = plans[0].course.batch(29, torch.device("cpu")).all_views
    got, right = (one.encoder(views).grid for one in (narrow, full))
    assert (got - right).square().mean() < 0.02 * right.var((0, 1)).mean()


@pytest.mark.parametrize("name", METHODS)
def test_every_method_is_narrowed_unless_its_encoder_is_frozen(name, cohort, tmp_path, few_views):
    network = fit(make_plan(cohort, recipe(method=name), 0, None), tmp_path / "none")
    assert len(network.state_dict()[MLP]) == (192 if name in ("pcbm", "vlg-cbm") else 80)


def test_a_narrowed_model_is_adapted_at_its_own_width(phantoms, tmp_path, few_views):
    first = sonotrace.train(phantoms / "train", tmp_path / "first", recipe=recipe(locate=False))
    second = sonotrace.train(
        phantoms / "test", tmp_path / "second", start_from=first.folder, epochs=1
    )
    before, after = (load_file(one.folder / WEIGHTS)[MLP] for one in (first, second))
    assert len(before) == 80
    torch.testing.assert_close(after, before, atol=0.02, rtol=0)
    assert not after.equal(before)


def test_larger_views_are_fewer_so_that_narrowing_fits_in_memory(cohort, tmp_path, monkeypatch):
    shapes = []
    monkeypatch.setattr(
        "sonotrace.training.stakes.narrow", lambda *got: shapes.append(got[1].shape)
    )
    fit(make_plan(cohort, recipe(side=256), 0, None), tmp_path / "none")
    assert shapes == [(64, 1 + 16 * 16, 64)]
