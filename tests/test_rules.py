"""The six rules of docs/method.md, which hold for every recipe."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from sklearn.metrics import roc_auc_score
from tables import phantom_rows, read_rows, write_table

import sonotrace
from sonotrace.inference.card import LearnedConcept, ModelCard
from sonotrace.inference.runtime import Runtime
from sonotrace.jobs.intake import take_in
from sonotrace.lexicon import CONCEPTS
from sonotrace.model.editors import EDITORS
from sonotrace.model.encoder import Features
from sonotrace.model.method import Setting
from sonotrace.model.trace import Trace
from sonotrace.training.batches import Course
from sonotrace.training.plan import make_plan
from sonotrace.training.recipe import RECIPES

FULL = [
    LearnedConcept(name=name, levels=tuple((level,) for level in concept.levels))
    for name, concept in CONCEPTS.items()
]


def answers(table):
    wanted = ["status", "probability", "decision", "shape", "shape_score", "margin_score"]
    return [{column: row[column] for column in wanted} for row in read_rows(table)]


def test_1_prediction_takes_pixels_only(model, phantoms, tmp_path):
    honest = phantom_rows(phantoms / "test")[:12]
    lying = []
    for row, other in zip(honest, honest[::-1], strict=True):
        label = "benign" if row["label"] == "malignant" else "malignant"
        image = tmp_path / label / f"{label} {row['patient']}.png"
        image.parent.mkdir(exist_ok=True)
        shutil.copy(row["image"], image)
        lying.append(other | {"image": image, "label": label, "patient": row["patient"]})
    for name, rows in (("honest", honest), ("lying", lying)):
        sonotrace.evaluate(write_table(tmp_path / f"{name}.csv", rows), model, tmp_path / name)
    sonotrace.predict([row["image"] for row in honest], model, tmp_path / "alone.csv")

    alone = answers(tmp_path / "alone.csv")
    assert len({row["probability"] for row in alone}) > 6
    assert answers(tmp_path / "honest" / "predictions.csv") == alone
    assert answers(tmp_path / "lying" / "predictions.csv") == alone


@pytest.mark.parametrize("editor", EDITORS)
def test_2_the_classifier_is_monotone_in_edited_concepts_and_sees_nothing_else(editor):
    torch.manual_seed(0)
    trace = Trace(Setting(8, FULL, editor)).eval()
    for parameter in trace.parameters():
        torch.nn.init.normal_(parameter)
    verdict = trace(Features(torch.randn(32, 8), torch.randn(32, 4, 8)))
    logit, explanation = verdict.logit, verdict.working

    assert not torch.allclose(explanation.edited, explanation.initial, atol=0.01)
    assert torch.equal(logit, trace.classify(explanation.edited.detach()))
    for index, concept in enumerate(CONCEPTS.values()):
        logits = []
        for level in range(len(concept.levels)):
            concepts = explanation.edited.clone()
            concepts[:, index] = torch.eye(concepts.shape[-1])[level]
            logits.append(trace.classify(concepts))
        assert (torch.stack(logits).diff(dim=0) >= -1e-5).all()


def test_2_a_stored_models_logit_is_a_sum_of_its_edited_scores(model, phantoms):
    predictor = sonotrace.Predictor(model)
    found = [a for a in predictor.assess_all((phantoms / "test/images").iterdir()) if a.concepts]
    rest = [a.logit - sum(r.concept.weight * r.score for r in a.concepts.values()) for a in found]
    assert len(rest) > 20
    assert rest == pytest.approx([rest[0]] * len(rest), abs=1e-4)


def test_3_nothing_undoes_a_correction(model, phantoms):
    before = sonotrace.Predictor(model).assess(phantoms / "test/images/synthetic-102.png")
    after = before.corrected(shape="irregular").corrected(margin="circumscribed")

    assert (after.concepts["shape"].level, after.concepts["shape"].score) == ("irregular", 1)
    assert (after.concepts["margin"].level, after.concepts["margin"].score) == ("circumscribed", 0)
    assert after.concepts["orientation"] == before.concepts["orientation"]
    lowered, raised = before.corrected(shape="oval"), before.corrected(shape="irregular")
    assert lowered.probability <= before.probability <= raised.probability
    assert raised.logit - lowered.logit == pytest.approx(before.concepts["shape"].concept.weight)


def test_4_a_concept_without_a_teacher_is_not_in_the_model(model, phantoms):
    learned = [concept.name for concept in ModelCard.read(model).concepts]
    assert "shape" in learned
    assert {"halo", "calcifications"}.isdisjoint(learned)
    assert len(load_file(model / "weights.safetensors")["head.classify.strength"]) == len(learned)
    answer = sonotrace.Predictor(model).assess(phantoms / "test/images/synthetic-102.png")
    with pytest.raises(sonotrace.SonotraceError, match="did not learn halo"):
        answer.corrected(halo="present")


def test_4_no_teacher_trains_a_plain_encoder_that_says_why(phantoms, tmp_path, run):
    for row in phantom_rows(phantoms / "train")[:30]:
        (tmp_path / "data" / row["label"]).mkdir(parents=True, exist_ok=True)
        shutil.copy(row["image"], tmp_path / "data" / row["label"])
    plain, table = tmp_path / "plain", tmp_path / "out.csv"
    status, said = run("train", tmp_path / "data", "--out", plain, "--recipe=demo", "--epochs=1")
    assert status == 0
    assert "reads the whole image" in said
    assert "no teacher" in said

    status, said = run("predict", phantoms / "test/images", "--model", plain, "--out", table)
    assert (status, "no teacher" in said) == (0, True)
    assert list(read_rows(table)[0]) == ["image", "status", "note", "probability", "decision"]


@pytest.mark.parametrize("stated_folds", [False, True])
def test_5_no_patient_or_copy_is_on_two_sides(phantoms, tmp_path, stated_folds):
    rows = phantom_rows(phantoms / "train")[:60]
    rows = [row | {"patient": f"p{n // 2}"} for n, row in enumerate(rows)]
    person = {row["image"]: row["patient"] for row in rows}
    for n, row in enumerate(rows[:24:2]):
        copy = tmp_path / f"copy{n}.jpg"
        Image.open(row["image"]).save(copy, quality=85)
        rows.append(row | {"image": str(copy), "patient": f"stranger{n}"})
        person[str(copy)] = row["patient"]
    if stated_folds:
        rows = [row | {"fold": 1 + (n + 1) // 4 % 5} for n, row in enumerate(rows)]
    cohort = take_in(write_table(tmp_path / "cohort.csv", rows), None, keep_examples=True)

    for fold in range(1, 6):
        plan = make_plan(cohort, RECIPES["demo"], seed=fold, hold_out_fold=fold)
        held_out = [c for c in cohort.cases if c not in plan.seen]
        assert not stated_folds or all(case.fold != fold for case in plan.seen)
        sides = plan.course.cases, plan.calibration_cases, held_out
        people = [{person[str(case.image)] for case in side} for side in sides]
        assert all(people)
        assert sum(map(len, people)) == len(set().union(*people)) == 30


def test_5_the_held_out_fold_has_no_say_in_the_model(phantoms, tmp_path):
    rows = [
        row | {"fold": 1 + n % 3} for n, row in enumerate(phantom_rows(phantoms / "train")[:45])
    ]
    others = iter(phantom_rows(phantoms / "test"))
    changed = [next(others) | {"fold": 1} if row["fold"] == 1 else row for row in rows]
    for name, table in (("a", rows), ("b", changed)):
        data = write_table(tmp_path / f"{name}.csv", table)
        sonotrace.train(data, tmp_path / name, recipe="demo", epochs=2, hold_out_fold=1)
    for file in ("weights.safetensors", "model.json"):
        assert (tmp_path / "a" / file).read_bytes() == (tmp_path / "b" / file).read_bytes()


def test_5_no_model_is_calibrated_or_scored_on_what_it_learned(phantoms, tmp_path, monkeypatch):
    learned, assessed = [], []
    draw, assess = Course.batch, sonotrace.Predictor.assess

    def drawing(course, step, device):
        if step == 0:
            learned.append({str(case.image) for case in course.cases})
            assessed.append([])
        return draw(course, step, device)

    def assessing(predictor, image):
        assessed[-1].append(str(image))
        return assess(predictor, image)

    monkeypatch.setattr(Course, "batch", drawing)
    monkeypatch.setattr(sonotrace.Predictor, "assess", assessing)
    rows = [row | {"fold": n % 2} for n, row in enumerate(phantom_rows(phantoms / "train")[:40])]
    table = write_table(tmp_path / "t.csv", rows, without=["mask"])
    sonotrace.crossval(table, tmp_path / "cv", recipe="demo", epochs=1)

    assert len(learned) == 2
    for weights, images in zip(learned, assessed, strict=True):
        assert sorted([*weights, *images]) == sorted(row["image"] for row in rows)


def test_5_a_seen_scan_is_known_in_any_pane(model, phantoms, tmp_path):
    rows, seen = phantom_rows(phantoms / "test"), phantom_rows(phantoms / "train")[0]
    dual = Image.new("L", (488, 208))
    for left, row in ((0, rows[0]), (248, seen)):
        dual.paste(Image.open(row["image"]), (left, 0))
    dual.save(tmp_path / "dual.png")
    rows[0] |= {"image": "dual.png", "mask": ""}
    result = sonotrace.evaluate(write_table(tmp_path / "t.csv", rows), model, tmp_path / "out")
    assert result.metrics.n == 29


def test_6_no_answer_never_improves_a_score(model, phantoms, tmp_path, monkeypatch):
    rows = phantom_rows(phantoms / "test")
    for n, label in enumerate(["malignant", "malignant", "benign", "normal"]):
        Image.new("L", (200, 200)).save(tmp_path / f"blank{n}.png")
        rows.append({"image": f"blank{n}.png", "label": label, "patient": f"blank{n}"})
    (tmp_path / "blank1.png").write_text("unreadable")
    look = Runtime.look

    def sometimes_blind(runtime, pixels, drawn):
        return replace(look(runtime, pixels, drawn), confidence=int(pixels.sum() % 4 > 0))

    monkeypatch.setattr(Runtime, "look", sometimes_blind)
    sonotrace.evaluate(write_table(tmp_path / "cohort.csv", rows), model, tmp_path / "out")

    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    masses = [r for r in read_rows(tmp_path / "out/predictions.csv") if r["label"] != "normal"]
    calls = [(row["label"], row["decision"]) for row in masses]
    assert metrics["n"] == 33
    assert {row["status"] for row in masses} == {"ok", "no_mass", "unsupported", "unreadable"}
    assert [row["probability"] for row in masses[-3:]] == ["", "", ""]
    assert metrics["sensitivity"]["value"] == pytest.approx(
        calls.count(("malignant", "suspicious")) / 14, abs=1e-4
    )
    assert metrics["specificity"]["value"] == pytest.approx(
        calls.count(("benign", "below_threshold")) / 19, abs=1e-4
    )
    scores = [float(row["probability"] or ModelCard.read(model).threshold) for row in masses]
    expected = roc_auc_score([row["label"] == "malignant" for row in masses], scores)
    assert metrics["auc"]["value"] == pytest.approx(expected, abs=1e-4)
