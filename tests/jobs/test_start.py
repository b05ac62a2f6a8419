import json
import shutil

import numpy as np
import pytest
import torch
from plans import planned
from safetensors.torch import load_file
from tables import phantom_rows, read_rows, write_table

import sonotrace
from sonotrace.cohort.phantoms import write_phantoms
from sonotrace.inference.card import WEIGHTS, ModelCard
from sonotrace.jobs.intake import take_in
from sonotrace.jobs.start import Start
from sonotrace.training.fit import build_network
from sonotrace.training.recipe import Recipe


def bare(path, rows, *more):
    """A table with no outline, report or descriptor."""
    kept = "image", "label", "patient", "dataset", *more
    return write_table(path, [{key: row[key] for key in kept} for row in rows])


@pytest.fixture(scope="module")
def local(phantoms):
    return phantom_rows(phantoms / "test")


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    folder = tmp_path_factory.mktemp("later")
    write_phantoms(folder, range(131, 161))
    return phantom_rows(folder)


@pytest.fixture(scope="module")
def adapted(model, local, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    table = bare(folder / "t.csv", local)
    return sonotrace.train(table, folder / "model", start_from=model, epochs=10)


def test_with_labels_alone_it_keeps_its_concepts_and_its_locator(model, adapted, later):
    source = sonotrace.Predictor(model)
    assert adapted.card.training.started_from == source.card.id != adapted.card.id
    assert [c.levels for c in adapted.card.concepts] == [c.levels for c in source.card.concepts]
    assert "for want of a local teacher: echo_pattern" in " ".join(adapted.card.training.notes)

    images = [row["image"] for row in later]
    answers = source.assess_all(images), sonotrace.Predictor(adapted.folder).assess_all(images)
    pairs = [(old, new) for old, new in zip(*answers, strict=True) if old.box and new.box]
    assert len(pairs) > 0.8 * len(images)
    assert np.median([np.abs(np.subtract(old.box, new.box)).max() for old, new in pairs]) < 10
    for name in pairs[0][0].concepts:
        assert (
            np.mean([abs(a.concepts[name].score - b.concepts[name].score) for a, b in pairs]) < 0.2
        )


def test_it_remembers_what_the_source_has_seen(adapted, phantoms, local, later, tmp_path):
    first = phantom_rows(phantoms / "train")
    renamed = [row | {"patient": f"new-{n}"} for n, row in enumerate([first[0], local[0]])]
    revisits = [later[n] | {"patient": old[9]["patient"]} for n, old in enumerate([first, local])]
    table = write_table(tmp_path / "t.csv", [*renamed, *revisits, *later[2:]])
    sonotrace.evaluate(table, adapted.folder, tmp_path / "out")
    scored = [row["image"] for row in read_rows(tmp_path / "out/predictions.csv")]
    assert scored == [row["image"] for row in later[2:]]


def test_only_new_patients_calibrate(model, phantoms, local, tmp_path):
    seen = phantom_rows(phantoms / "train")[:30]
    plan = planned(write_table(tmp_path / "t.csv", seen + local), model)
    assert {str(case.image) for case in plan.calibration_cases} < {row["image"] for row in local}
    with pytest.raises(sonotrace.SonotraceError, match="has seen the patients of 30 images"):
        planned(write_table(tmp_path / "t.csv", seen), model)


def test_crossval_scores_only_new_patients(ready, phantoms, local, tmp_path, run, monkeypatch):
    def without_training(plan, out, overwrite):
        assert plan.source.adapts
        shutil.copytree(ready, out)

    monkeypatch.setattr("sonotrace.jobs.crossval.carry_out", without_training)
    rows = [row | {"fold": 1} for row in phantom_rows(phantoms / "train")[:4] + local[:10]]
    table = bare(tmp_path / "t.csv", rows + [row | {"fold": 2} for row in local[10:]], "fold")
    status, said = run("crossval", table, "--out", tmp_path / "cv", "--start-from=ready")
    assert (status, "Not scoring 4 images" in said) == (0, True)
    scored = {row["image"] for row in read_rows(tmp_path / "cv/predictions.csv")}
    assert scored == {row["image"] for row in local}


def test_a_local_teacher_overrules_the_source_and_only_there(model, local, tmp_path):
    rows = [row | {"shape": "irregular" if n % 2 else ""} for n, row in enumerate(local)]
    plan = planned(bare(tmp_path / "t.csv", rows, "shape"), model)
    course, answers = plan.course, plan.source.answers
    targets = course.teacher.target(torch.rand(len(course.cases), len(course.concepts), 2))
    assert course.concepts[0].words[1] == "irregular"
    for case, target in zip(course.cases, targets, strict=True):
        if case in answers:
            expected = torch.tensor(answers[case])
            if case.descriptors:
                expected[0] = torch.tensor([0.0, 1.0])
            torch.testing.assert_close(target, expected)
    assert len(answers) > 20


def test_it_starts_with_the_sources_weights_and_goes_gently(model, adapted, local, tmp_path):
    plan = planned(write_table(tmp_path / "t.csv", local), model)
    weights = build_network(plan.course, plan.source).state_dict()
    torch.testing.assert_close(weights, load_file(model / WEIGHTS), check_dtype=False)
    rate = plan.course.recipe.head_rate
    assert rate < ModelCard.read(model).recipe["head_rate"]
    (tmp_path / "r.toml").write_text("batch = 4")
    again = Start.read(adapted.folder, tmp_path / "r.toml", None, None).recipe
    assert (again.head_rate, again.batch, again.side) == (rate, 4, 64)


def test_what_cannot_be_adapted_is_refused(ready, model, phantoms, tmp_path, run):
    def refusal(*options):
        status, said = run("train", phantoms / "test", "--out", tmp_path / "out", *options)
        assert status == 2
        return said

    assert "settles encoder," in refusal("--start-from=ready", "--recipe=paper")
    assert "not a model folder" in refusal("--start-from", tmp_path)
    assert "the model to start from" in refusal("--start-from", model, "--out", model)
    card = json.loads((ready / "model.json").read_text())
    card["recipe"]["method"] = "elsewhere:Idea"
    (ready / "model.json").write_text(json.dumps(card))
    assert "trace or plain" in refusal("--start-from=ready")


@pytest.fixture
def default(ready):
    """The default recipe of a package whose ready-made model is the phantom one."""
    return Recipe.model_validate(ModelCard.read(ready).recipe | {"name": "default"})


def test_a_cohort_without_outlines_borrows_the_locator_only(ready, default, local, tmp_path):
    plan = planned(bare(tmp_path / "t.csv", local), recipe=default)
    assert plan.course.preprocessing.zoom
    assert plan.course.concepts == ()
    weights = build_network(plan.course, plan.source).state_dict()
    for name, lent in load_file(ready / WEIGHTS).items():
        assert name.startswith("head.") or torch.equal(weights[name], lent.to(weights[name].dtype))

    truth = take_in(write_table(tmp_path / "masks.csv", local), None, keep_examples=True)
    masks = {case.image: example.outline for case, example in truth.examples.items()}
    drawn = [(masks[c.image], e.outline) for c, e in plan.source.examples.items() if e.box]
    assert np.median([2 * (a & b).sum() / (a.sum() + b.sum()) for a, b in drawn]) > 0.75


def test_nothing_else_borrows(default, phantoms, local, tmp_path):
    table = bare(tmp_path / "t.csv", local)
    seen = bare(tmp_path / "seen.csv", local + phantom_rows(phantoms / "train")[:1])
    assert planned(table, recipe="demo").source is None
    assert planned(table, recipe="paper").source is None
    assert planned(table, recipe=default.model_copy(update={"locate": False})).source is None
    assert planned(phantoms / "test", recipe=default).source is None
    assert planned(seen, recipe=default).source is None
