import pytest
import torch

from sonotrace.jobs.intake import take_in
from sonotrace.training import loop
from sonotrace.training.batches import Course
from sonotrace.training.fit import fit
from sonotrace.training.plan import make_plan
from sonotrace.training.recipe import read_recipe


@pytest.fixture(scope="module")
def plan(phantoms):
    cohort = take_in(phantoms / "train", None, keep_examples=True)
    return lambda seed=0, epochs=2: make_plan(cohort, read_recipe("demo", epochs), seed, None)


def same(first, second):
    weights = first.state_dict().values(), second.state_dict().values()
    return all(map(torch.equal, *weights, strict=True))


def test_the_seed_decides_the_model(plan, tmp_path):
    first, again, other = (fit(plan(seed, epochs=1), tmp_path / "none") for seed in (1, 1, 2))
    assert same(first, again)
    assert not same(first, other)


def test_an_interrupted_run_continues_to_the_same_weights(plan, tmp_path, monkeypatch):
    unbroken = fit(plan(), tmp_path / "none")
    steps, batch = [], Course.batch

    def interrupted_once(course, step, device):
        steps.append(step)
        if steps == [0, 1, 2, 3, 4]:
            raise KeyboardInterrupt
        return batch(course, step, device)

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(Course, "batch", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        fit(plan(), tmp_path / "checkpoint")
    assert same(fit(plan(), tmp_path / "checkpoint"), unbroken)
    assert steps == [0, 1, 2, 3, 4, *range(4, plan().course.steps)]


def test_another_runs_checkpoint_has_another_name(plan):
    assert plan().key == plan().key
    assert len({plan().key, plan(seed=1).key, plan(epochs=3).key}) == 3
