"""The weights in the package. tests/jobs/test_ready.py puts a phantom model in their place."""

import shutil

import pytest
import torch
from PIL import Image
from plans import planned
from safetensors.torch import load_file
from tables import phantom_rows, write_table

import sonotrace
from sonotrace.cohort.reading.reader import read_cohort
from sonotrace.inference.card import MODEL_FILES, READY, WEIGHTS, ModelCard
from sonotrace.lexicon import CONCEPTS
from sonotrace.training.fit import fit
from sonotrace.training.recipe import RECIPES
from sonotrace.training.source import misfits


def test_it_knows_every_concept_in_50_mb_and_its_card_is_its_own():
    card = ModelCard.read(READY)
    assert [concept.name for concept in card.concepts] == list(CONCEPTS)
    assert sum((READY / name).stat().st_size for name in MODEL_FILES) <= 50e6
    assert card.id in (READY / "README.md").read_text()


def test_it_fits_the_default_recipe_so_that_its_locator_can_be_borrowed():
    assert misfits(RECIPES["default"], ModelCard.read(READY)) == []


@pytest.mark.parametrize("name", ["bus-bra", "breast"])
def test_it_knows_its_own_images_under_other_names(name, real_data, tmp_path):
    masses = [case for case in read_cohort([real_data / name]).cases if case.label != "normal"]
    rows = [
        {"image": shutil.copy(case.image, tmp_path / f"{n}.png"), "label": case.label.value}
        for n, case in enumerate(masses[:: len(masses) // 30])
    ]
    with pytest.raises(sonotrace.SonotraceError, match="has seen every one"):
        sonotrace.evaluate(write_table(tmp_path / "t.csv", rows), out=tmp_path / "report")


@pytest.mark.parametrize("name", ["bus-bra", "breast"])
def test_it_knows_its_own_patients_when_their_images_are_cropped(name, real_data, tmp_path):
    cases = read_cohort([real_data / name]).cases
    rows = []
    for n, case in enumerate([*cases[:20], *(c for c in cases[20:] if c.label == "normal")]):
        Image.open(case.image).crop((40, 60, 200, 200)).save(tmp_path / f"{n}.png")
        known = {"label": case.label.value, "patient": case.patient, "dataset": case.dataset}
        rows.append({"image": tmp_path / f"{n}.png", **known})
    with pytest.raises(sonotrace.SonotraceError, match="has seen every one"):
        sonotrace.evaluate(write_table(tmp_path / "t.csv", rows), out=tmp_path / "report")


def test_it_states_no_finding_on_calcifications(real_data):
    answer = sonotrace.Predictor().assess(next(real_data.glob("breast/*/case002.png")))
    assert answer.findings.keys() == CONCEPTS.keys() - {"calcifications"}
    assert answer.corrected(calcifications="present").findings["calcifications"] == "present"


@pytest.fixture
def without_outlines(phantoms, tmp_path):
    return write_table(tmp_path / "t.csv", phantom_rows(phantoms / "test"), without=["mask"])


def test_a_cohort_without_outlines_starts_from_it(without_outlines, tmp_path):
    card = sonotrace.train(without_outlines, tmp_path / "model", start_from="ready", epochs=1).card
    assert (card.training.started_from, card.preprocessing.zoom) == (ModelCard.read(READY).id, 1.5)
    assert "calcifications" in {concept.name for concept in card.concepts if not concept.assessed}


def test_a_cohort_without_outlines_borrows_its_locator_unasked(without_outlines, tmp_path):
    plan = planned(without_outlines, epochs=1)
    assert (plan.source.card.id, plan.course.preprocessing.zoom) == (ModelCard.read(READY).id, 1.5)
    lent = load_file(READY / WEIGHTS)
    for name, value in fit(plan, tmp_path / "none").locator.state_dict().items():
        torch.testing.assert_close(value.cpu(), lent[f"locator.{name}"].float(), atol=0.01, rtol=0)


def test_it_still_tells_apart_the_masses_that_it_learned(real_data):
    cases = [
        case for case in read_cohort([real_data / "breast"]).cases if case.birads in ("2", "5")
    ]
    predictor = sonotrace.Predictor()
    answers = predictor.assess_all(case.image for case in cases)
    right = [
        answer.status == "ok" and (answer.probability > 0.5) == (case.label == "malignant")
        for case, answer in zip(cases, answers, strict=True)
    ]
    assert sum(right) > 0.8 * len(cases) > 40
