from pathlib import Path

import pytest
import torch

from sonotrace.cohort.case import Case, Label
from sonotrace.inference.card import LearnedConcept
from sonotrace.lexicon import CONCEPTS
from sonotrace.training.recipe import MissingRates
from sonotrace.training.teacher import appoint_teacher, keep_visible


def appoint(name, cells, one_patient=False):
    said = [cell for cell, patients in cells.items() for _ in range(patients)]
    lessons = [{name: CONCEPTS[name].read(cell)} for cell in said]
    groups = ["g" if one_patient else f"g{n}" for n in range(len(said))]
    cases = [Case(Path("a.png"), Label.BENIGN, "d", "row", group=group) for group in groups]
    return appoint_teacher(cases, lessons)


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        (
            "margin",
            {"circumscribed": 10, "not circumscribed": 10},
            "circumscribed|not circumscribed",
        ),
        (
            "margin",
            {"circumscribed": 10, "indistinct": 10, "spiculated": 10},
            "circumscribed|indistinct|spiculated",
        ),
        (
            "margin",
            {"circumscribed": 10, "not circumscribed": 1, "indistinct": 30, "spiculated": 9},
            "circumscribed|not circumscribed",
        ),
        (
            "margin",
            {"circumscribed": 10, "indistinct": 10, "angular": 6, "microlobulated": 6},
            "circumscribed|indistinct|microlobulated or angular",
        ),
        ("shape", {"oval": 10, "round": 10, "irregular": 10}, "oval|round|irregular"),
        ("shape", {"oval": 10, "round": 9, "irregular": 10}, "oval or round|irregular"),
        ("shape", {"oval": 10, "not irregular": 5, "irregular": 10}, "not irregular|irregular"),
        ("shape", {"oval": 50, "round": 50}, None),
        ("halo", {"absent": 90, "present": 9}, None),
        ("halo", {}, None),
    ],
)
def test_a_model_names_only_what_ten_patients_taught(name, cells, words):
    concepts, _ = appoint(name, cells)
    assert ["|".join(concept.words) for concept in concepts] == ([words] if words else [])


def test_many_images_of_one_patient_are_one_patient():
    assert appoint("halo", {"absent": 20, "present": 20}, one_patient=True)[0] == ()


@pytest.mark.parametrize(
    ("cell", "target"),
    [
        ("indistinct+spiculated", [0, 0, 0, 1]),
        ("indistinct+angular", [0, 0.5, 0.5, 0]),
        ("not circumscribed", [0, 0.6, 0.2, 0.2]),
    ],
)
def test_several_levels_teach_as_the_method_says(cell, target):
    alone = dict.fromkeys(["circumscribed", "indistinct", "angular", "spiculated"], 10)
    _, teacher = appoint("margin", {cell: 1, **alone})
    initial = torch.tensor([[[0.5, 0.3, 0.1, 0.1]]], requires_grad=True)
    taught = teacher.target(initial)
    assert taught[0, 0].tolist() == pytest.approx(target)
    assert not taught.requires_grad


def test_concepts_are_hidden_at_their_levels_rates():
    concepts = [
        LearnedConcept(name=name, levels=CONCEPTS[name].tiers)
        for name in ("shape", "orientation", "halo", "margin")
    ]
    torch.manual_seed(0)
    speaks = torch.tensor([[True, True, True, False]]).repeat(20_000, 1)
    kept = keep_visible(speaks, concepts, MissingRates()).float().mean(0)
    assert kept.tolist() == pytest.approx([0.9, 0.7, 0.5, 0], abs=0.015)
